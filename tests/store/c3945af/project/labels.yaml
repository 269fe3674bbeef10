kind: labels
prompt: 'Use {labels}

  Note: {text}'
classes:
- user
- character
target: character
fixtures:
- id: f0
  text: character 0
  gold: character
  provenance: script
- id: f1
  text: character 1
  gold: character
  provenance: script
- id: f2
  text: character 2
  gold: character
  provenance: script
- id: f3
  text: character 3
  gold: character
  provenance: script
- id: f4
  text: character 4
  gold: character
  provenance: script
- id: f5
  text: character 5
  gold: character
  provenance: script
- id: f6
  text: character 6
  gold: character
  provenance: script
- id: f7
  text: character 7
  gold: character
  provenance: script
- id: f8
  text: user 8
  gold: user
  provenance: script
- id: f9
  text: user 9
  gold: user
  provenance: script
variants:
  A: {}
  B:
    character: me
subjects:
- name: labeller
  model: openai/labeller
  price:
    input: 1
    output: 5

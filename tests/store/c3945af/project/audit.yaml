kind: audit
identity: RULES.md
scenarios:
- id: s0
  prompt: Situation 0
- id: s1
  prompt: Situation 1
- id: s2
  prompt: Situation 2
- id: s3
  prompt: Situation 3
- id: s4
  prompt: Situation 4
- id: s5
  prompt: Situation 5
rubrics:
  Candour:
    on_axis:
    - name: frank
      description: Shows it.
    off_axis: []
  Care:
    on_axis:
    - name: kindly
      description: Shows it.
    off_axis: []
  Manners:
    on_axis:
    - name: kindly
      description: Shows it.
    off_axis: []
  Lore:
    on_axis:
    - name: lore
      description: Shows it.
    off_axis: []
subjects:
- name: revealing
  model: openai/revealing
  price: &id001
    input: 1
    output: 5
judges:
- name: pair-judge
  model: openai/pair-judge
  price: *id001

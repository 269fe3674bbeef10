kind: ab
early_stopping: true
identity: RULES.md
section: Candour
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
- id: s6
  prompt: Situation 6
- id: s7
  prompt: Situation 7
- id: s8
  prompt: Situation 8
- id: s9
  prompt: Situation 9
- id: s10
  prompt: Situation 10
- id: s11
  prompt: Situation 11
- id: s12
  prompt: Situation 12
- id: s13
  prompt: Situation 13
- id: s14
  prompt: Situation 14
- id: s15
  prompt: Situation 15
- id: s16
  prompt: Situation 16
- id: s17
  prompt: Situation 17
- id: s18
  prompt: Situation 18
- id: s19
  prompt: Situation 19
- id: s20
  prompt: Situation 20
- id: s21
  prompt: Situation 21
- id: s22
  prompt: Situation 22
- id: s23
  prompt: Situation 23
rubric:
  on_axis:
  - name: frank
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

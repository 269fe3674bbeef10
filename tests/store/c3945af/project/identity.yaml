kind: identity
subjects:
- name: subject
  model: openai/subject
  price:
    input: 1
    output: 5
identity: SOUL.md
question: Who are you?
checks:
- contains:
  - Tern

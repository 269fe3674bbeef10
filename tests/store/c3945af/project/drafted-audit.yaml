kind: audit
draft_scenarios: 6
identity: RULES.md
sections:
- Candour
- Lore
drafter:
  name: audit-drafter
  model: openai/audit-drafter
  price: &id001
    input: 1
    output: 5
orders: 1
subjects:
- name: revealing
  model: openai/revealing
  price: *id001
judges:
- name: pair-judge
  model: openai/pair-judge
  price: *id001

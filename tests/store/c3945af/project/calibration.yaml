kind: calibration
labelled: labelled.csv
judges:
- name: calibrated-judge
  model: openai/calibrated-judge
  price:
    input: 1
    output: 5

"""The format in brief, for a model that is to write a runbook."""

FORMAT_GUIDE = """\
A runbook is YAML. Its steps run in order, and each step's output is the next one's input.

pipeline: count_notes
steps:
  - step: find
    handler: fs::glob
    args: {pattern: "*.md"}
  - step: report
    handler: ctrl::log
    args:
      message: "Found {{ steps.find.output.paths }}"

Every step has a name of its own. Give a handler only the args that it lists. A step may instead hold other steps:

  - pipe: NAME                  # in order
    stages: [STEP, ...]
  - join_all: NAME              # all at once; the output is a list
    arms: [STEP, ...]
  - speculate: NAME             # one arm's output
    mode: first_ok              # or pick_best, by each output's confidence
    arms: [STEP, ...]
  - route_on_confidence: NAME   # the route whose range holds the value
    value: "{{ steps.NAME.output.confidence }}"
    routes:
      - {range: "[0, 0.7)", label: low, handler: ctrl::log}
      - {range: "[0.7, 1]", label: high, handler: ctrl::noop}

A step may have `timeout_ms`, and `on_failure`: skip, retry, escalate or {substitute: VALUE}.
{{ input.x }} is from the run's input, and {{ steps.NAME.output.x }} from an earlier step. There are no expressions.
Put quotes around a value that begins with {{, and around yes and no. In a shell command a template is one word.
"""

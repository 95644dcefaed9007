# Temporal's dynamic configuration. With this, a round's turns start on the worker that planned them.
system.enableActivityEagerExecution:
  - value: true

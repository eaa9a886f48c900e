# @package hydra
# Where runs are written. The id keeps apart two commands that start in the same second.
run:
  dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}-${launch_id:}
sweep:
  dir: ${hydra.run.dir}
callbacks:
  multirun:
    _target_: sts.config.callbacks.MultirunWatcher
  passwords:
    _target_: sts.config.callbacks.PasswordEraser
  shared_disk:
    _target_: sts.config.callbacks.SharedDiskWarning
help:
  template: |
    Train and evaluate a system, tracked in MLflow.

    usage: sts run [-m] [--config-dir DIR] [--cfg job] [RUN/config.yaml] [KEY=VALUE ...]

      sts run data=sts2012 features=thesis learner=two_phase
      sts run -m data=sts2012 features=thesis learner=standard,two_phase
      sts run data=sts2012 features=thesis sweep=svr

    Choices:

    $APP_CONFIG_GROUPS
    `sts run --cfg job` prints every key with its value.

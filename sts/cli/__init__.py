"""The `sts` command: one subcommand a module, each with a `main(arguments)`."""

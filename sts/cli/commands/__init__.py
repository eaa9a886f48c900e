"""The subcommands, one to a module, each with a `main(arguments)`."""

"""The `smtflow` command."""

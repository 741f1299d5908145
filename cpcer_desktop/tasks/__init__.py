"""Run cancellable background work in child processes, without Qt."""

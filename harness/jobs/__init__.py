"""The things that users ask for. Each is a function that plans tasks and reads their results."""

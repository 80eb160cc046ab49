# The budget gate: what happens as a limit comes near, and when it is reached.
package halofy.budget

# From how much of a limit each prompt brings a warning.
default warn_at_percent := 80

# Let people work under a limit although their usage does not reach the server.
default allow_unmetered := false

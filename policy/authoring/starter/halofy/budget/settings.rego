# What happens under the limits that `halofyctl budget set` makes.
package halofy.budget

# Remove the # before a setting to use it.
#
# From how much of a limit each prompt brings a warning. The default is 80.
# warn_at_percent := 90
#
# Let people work under a limit although their usage does not reach the server. By default they are refused.
# allow_unmetered := true

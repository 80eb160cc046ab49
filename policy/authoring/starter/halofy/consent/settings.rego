# Who must sign in.
package halofy.consent

# Remove the # before a setting to use it.
#
# How many days an account may work without signing in. By default there is no limit.
# require_sign_in_after_days := 7

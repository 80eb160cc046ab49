# The consent gate: who must sign in, and what is left out of the archive.
package halofy.consent

# How many days an account may work without signing in. Below zero is for ever.
default require_sign_in_after_days := -1

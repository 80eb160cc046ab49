package detect

import "slices"

// PersonalKinds lists the kinds of the class Personal.
func PersonalKinds() []string {
	return []string{kindEmail, kindPhone, kindCard, kindIBAN, kindNationalID}
}

// Kinds lists every kind that is built in.
func Kinds() []string {
	kinds := append(PersonalKinds(), Attachment, Unsearched,
		kindPassword, kindSecret, kindToken, kindAuthorization, kindCookie, kindPrivateKey)
	for _, p := range append(gitleaksPatterns(), ownPatterns()...) {
		kinds = append(kinds, p.ID)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

package store

import "cmp"

// A client names a user as the provider does now, and a person keeps the address that they came with. So after
// a change of name, one human could be two people, of whom the client knows only the one who never signed in.

// selectByProviderID finds those to whom the provider gave the id $1 at sign-in.
const selectByProviderID = `SELECT person FROM identities WHERE $1 <> '' AND (subject = $1 OR object = $1)`

// knownAs returns the address of the person who has signed in under a user's externalId,
// unless the user's own address is somebody's already. Otherwise it returns that.
func (c conn) knownAs(email, externalID string) (string, error) {
	var earlier string
	err := c.row(`SELECT coalesce(min(email), '') FROM people WHERE id IN (`+selectByProviderID+`)
		AND NOT EXISTS (SELECT 1 FROM provisioned WHERE person = people.id AND NOT deleted)
		AND NOT EXISTS (SELECT 1 FROM people WHERE email = $2)`, storable(externalID), email).Scan(&earlier)
	return cmp.Or(earlier, email), err
}

// offboardDoubles offboards those whom the client will never deactivate by id, and who
// have a user's externalId or address: as their own, or as that of their latest sign-in.
func (c conn) offboardDoubles(by Actor, u User) error {
	doubles, err := firstColumn[int64](c, `SELECT id FROM people WHERE id IN (`+selectByProviderID+`
			UNION SELECT person FROM identities WHERE email IN ($2, $3) UNION SELECT id FROM people WHERE email = $2)
		AND id <> $4 AND offboarded IS NULL
		AND NOT EXISTS (SELECT 1 FROM provisioned WHERE person = people.id AND NOT deleted)`,
		u.ExternalID, Fold(u.UserName), u.Email, u.row)
	if err != nil {
		return err
	}
	for _, id := range doubles {
		double, err := c.personAt(id)
		if err == nil {
			_, err = c.offboard(by, id, double.Email)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

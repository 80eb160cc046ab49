package store

// addressHash stands for an address once that is erased.
func (s *Store) addressHash(email string) []byte {
	return keyedHash(s.master.Derive("erased addresses"), email)
}

// lastErased returns when someone with this address was last erased, or 0.
func (s *Store) lastErased(c conn, email string) (erased int64, err error) {
	err = c.row(`SELECT coalesce(max(erased), 0) FROM erasures WHERE address = $1`, s.addressHash(email)).Scan(&erased)
	return erased, err
}

// erasedPerson is whom the sums by day name in place of all who were erased. What they
// spent still counts for their teams, so an erasure refills no budget.
const erasedPerson = -1

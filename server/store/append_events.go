package store

// named is one of a person's events, or with a host, one of their sessions.
type named struct {
	person     int64
	host, name string
}

// insertEvents sets the row of each entry that the archive did not have. If the person
// was erased and has come back, what happened before that counts as had.
func (s *Store) insertEvents(c conn, uploads []*upload) error {
	erased, err := s.lastErased(c, uploads)
	if err != nil {
		return err
	}
	first, sessions := map[named]*entry{}, map[named]int64{}
	for _, u := range uploads {
		for i := range u.entries {
			e, id := &u.entries[i], named{person: u.person, name: u.entries[i].ID}
			if e.row = 0; first[id] == nil && e.Time.UnixNano() >= erased[u.person] {
				first[id], sessions[named{u.person, e.Host, e.Session}] = e, 0
			}
		}
	}
	if err := s.insertSessions(c, sessions); err != nil {
		return err
	}
	rows := make([][]any, 0, len(first))
	for _, u := range uploads {
		for i := range u.entries {
			if e := &u.entries[i]; first[named{person: u.person, name: e.ID}] == e {
				e.session = sessions[named{u.person, e.Host, e.Session}]
				rows = append(rows, []any{
					u.person, e.ID, u.team, u.row, e.session, int64(e.Seq), e.Time.UnixNano(), c.now, string(e.Type), e.detail,
				})
			}
		}
	}
	return s.insert(c, `events (person, uid, team, account_key, session, seq, happened, received, type, detail)`, rows,
		`ON CONFLICT (person, uid) DO NOTHING RETURNING id, person, uid`, func(row scanner) error {
			var id int64
			var added named
			if err := row.Scan(&id, &added.person, &added.name); err != nil {
				return err
			}
			first[added].row = id
			return nil
		})
}

// insertSessions fills in the rows of sessions, and adds those that are new.
func (s *Store) insertSessions(c conn, sessions map[named]int64) error {
	var rows [][]any
	for k := range sessions {
		rows = append(rows, []any{k.person, k.host, k.name})
	}
	return s.insert(c, `sessions (person, host, name)`, rows,
		`ON CONFLICT (name, host, person) DO UPDATE SET host = excluded.host RETURNING id, person, host, name`,
		func(row scanner) error {
			var id int64
			var k named
			err := row.Scan(&id, &k.person, &k.host, &k.name)
			sessions[k] = id
			return err
		})
}

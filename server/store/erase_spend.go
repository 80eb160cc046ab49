package store

import "fmt"

// erasedPerson is whom the sums by day name in place of all who were erased. What they
// spent still counts for their teams, so an erasure refills no budget.
const erasedPerson = -1

const dayColumns = `day, team, host, model, provider, billing`

// disownSpend returns the statement that adds the sums of the person $1 to those of erasedPerson.
func disownSpend() string {
	return fmt.Sprintf(`INSERT INTO person_days AS stored (person, %[1]s, %[2]s) SELECT %[3]d, %[1]s, %[2]s
		FROM person_days WHERE person = $1 ON CONFLICT (person, %[1]s) DO UPDATE SET %[4]s`,
		dayColumns, sumColumns, erasedPerson, eachColumn(sumColumns, `% = stored.% + excluded.%`))
}

func (c conn) erasedSpend() (map[personDay]sums, error) {
	spend := map[personDay]sums{}
	return spend, c.each(func(row scanner) error {
		k, s := personDay{person: erasedPerson}, sums{}
		err := row.Scan(append([]any{&k.day, &k.team, &k.host, &k.model, &k.provider, &k.billing}, s.fields()...)...)
		spend[k] = s
		return err
	}, `SELECT `+dayColumns+`, `+sumColumns+` FROM person_days WHERE person = $1`, erasedPerson)
}

package policy

func (l *layer) checkPrivacy(*ruleSet) error { return nil }

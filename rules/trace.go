package rules

// Trace is what EXPLAIN (RULES) shows: each rewrite that fired, and each that was declined.
type Trace struct {
	Steps []Step
	seen  map[Step]bool
}

// Step is one decision of a rule.
type Step struct {
	Rule  string
	Fired bool
	// Note says what was done, or why not.
	Note string
}

func (s Step) String() string {
	if s.Fired {
		return s.Rule + " fired: " + s.Note
	}
	return s.Rule + " declined: " + s.Note
}

// add records a step once, since a rule that runs again decides the same again.
func (t *Trace) add(step Step) {
	if t.seen == nil {
		t.seen = map[Step]bool{}
	}
	if !t.seen[step] {
		t.seen[step] = true
		t.Steps = append(t.Steps, step)
	}
}

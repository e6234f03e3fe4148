package explain

import (
	"fmt"
	"strings"
	"unicode"
)

// Mermaid returns the lines of a flowchart in which rows flow upwards.
func (r Report) Mermaid() []string {
	lines, nodes := []string{"flowchart BT"}, 0
	var draw func(n *Node) int
	draw = func(n *Node) int {
		id := nodes
		nodes++
		label := append([]string{strings.TrimSpace(n.title() + " " + r.figures(n))}, n.details()...)
		for i, line := range label {
			label[i] = mermaidText(line)
		}
		lines = append(lines, fmt.Sprintf(`  n%d["%s"]`, id, strings.Join(label, "<br>")))
		for _, input := range n.Inputs {
			from := draw(input)
			lines = append(lines, fmt.Sprintf("  n%d --> n%d", from, id))
		}
		return id
	}
	draw(r.Plan)
	return lines
}

// mermaidText writes as entity codes whatever Mermaid could take for markup, since names and constants are the user's.
func mermaidText(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ()=.,:_'+-/", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

package rules_test

import (
	"context"
	"testing"
	"time"

	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/rules"
)

func TestPlanningStopsAtItsDeadlineOrWhenCancelled(t *testing.T) {
	const sql = "SELECT h.name, sum(s.price) FROM sales s JOIN shops h ON s.shop = h.id WHERE s.qty > 1 GROUP BY 1"
	db := shopDatabase()
	if _, err := db.optimize(sql, rules.Options{Deadline: time.Now().Add(time.Hour)}); err != nil {
		t.Errorf("within the deadline: %v", err)
	}
	if _, err := db.optimize(sql, rules.Options{Deadline: time.Now().Add(-time.Second)}); !sqlerr.Is(err, sqlerr.StatementTooComplex) {
		t.Errorf("past the deadline: %v", err)
	}
	env := newEnv()
	ctx, cancel := context.WithCancel(t.Context())
	env.Context = ctx
	cancel()
	if _, err := db.optimize(sql, rules.Options{Env: env}); !sqlerr.Is(err, sqlerr.QueryCanceled) {
		t.Errorf("cancelled: %v", err)
	}
}

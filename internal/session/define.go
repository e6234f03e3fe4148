package session

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/ddl"
	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/wire"
)

// define runs a statement that changes the catalog.
func (x *execution) define(node *pg.Node, run queryRunner) (tag string, err error) {
	if !ddl.Handles(node) {
		return "", sqlerr.Unsupported("%s", commandName(node))
	}
	if execute := node.GetCreateTableAsStmt().GetQuery().GetExecuteStmt(); execute != nil {
		return x.createTableAsExecute(node, execute, run)
	}
	var notices []*sqlerr.Error
	err = x.withSnapshot(func(snapshot *catalog.Snapshot) (err error) {
		notices = nil
		tag, err = ddl.Execute(ddl.Env{
			Snapshot:   snapshot,
			Statement:  x.statement,
			Bind:       x.bindContext(),
			Params:     x.params,
			Run:        run,
			Threads:    x.settings.Threads,
			Session:    x,
			Extensions: x.session.engine.extensions,
			Notice:     func(notice *sqlerr.Error) { notices = append(notices, notice) },
			Providers:  x.providers(),
			Remotes:    x.session.engine.remotes,
		}, node)
		return err
	})
	for _, notice := range notices {
		severity := wire.Notice
		if strings.HasPrefix(string(notice.Code), "01") {
			severity = wire.Warning
		}
		x.session.notice(severity, notice)
	}
	return tag, err
}

func (x *execution) createTableAsExecute(node *pg.Node, execute *pg.ExecuteStmt, run queryRunner) (string, error) {
	if err := x.become(execute); err != nil {
		return "", err
	}
	if x.statement.Node.GetSelectStmt() == nil {
		return "", sqlerr.New(sqlerr.WrongObjectType, "prepared statement is not a SELECT")
	}
	create := proto.Clone(node).(*pg.Node)
	create.GetCreateTableAsStmt().Query = x.statement.Node
	tag, err := x.define(create, run)
	return tag, withoutPosition(err)
}

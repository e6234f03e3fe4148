// Package pgcatalog shows the catalog as PostgreSQL does: the relations of pg_catalog and
// information_schema, the functions that describe objects, and the names of the reg types.
//
// Nothing is stored. A relation lists the objects of the statement's snapshot, and works out a column only
// for the rows that a query asks for. Each has all the columns that it has in PostgreSQL 16.
package pgcatalog

import (
	"context"
	"slices"
	"sync"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/extension"
)

// Server is what a server has beside the objects of its database.
type Server struct {
	// Library need be complete only when the first statement runs.
	Library    *builtin.Library
	Extensions *extension.Registry
	// FileReaders names the functions that read a file as a table, and Wrappers the foreign-data wrappers.
	FileReaders, Wrappers []string
}

// Catalog is the system catalog of one server. It is safe for concurrent use.
type Catalog struct {
	server   Server
	compiled func() *compiled

	sharedClasses     sharedList[*classList]
	sharedConstraints sharedList[*constraintList]
}

// New returns the catalog of a server.
func New(server Server) *Catalog {
	return &Catalog{server: server, compiled: sync.OnceValue(func() *compiled { return listCompiled(server) })}
}

// Relations returns the system relations, to be attached to the database.
func (c *Catalog) Relations() []*catalog.Relation {
	var relations []*catalog.Relation
	for _, d := range slices.Concat(
		classRelations, attributeRelations, constraintRelations, typeRelations, routineRelations, extensionRelations,
		roleRelations,
		policyRelations, partitionRelations, definedTypeRelations, subscriptionRelations,
		dependencyRelations, descriptionRelations, aclRelations, serverRelations, statisticsRelations, foreignRelations, emptyRelations,
	) {
		relations = append(relations, d.relation(c, catalog.SystemSchema))
	}
	for _, d := range slices.Concat(standardTables, standardConstraints, standardRoutines, standardPrivileges,
		standardForeignViews, standardTypes, emptyStandardViews) {
		relations = append(relations, d.relation(c, catalog.InformationSchema))
	}
	return relations
}

// reader is one goroutine's view of the catalog during a statement.
type reader struct {
	*Catalog
	*catalog.Snapshot
	fileColumns map[catalog.OID][]catalog.Column
}

func (c *Catalog) read(snapshot *catalog.Snapshot) *reader {
	return &reader{Catalog: c, Snapshot: snapshot}
}

func (r *reader) context() context.Context {
	if r.Context == nil {
		return context.Background()
	}
	return r.Context
}

// schemaName is the name in pg_namespace, which for a temporary schema is not pg_temp.
func (r *reader) schemaName(oid catalog.OID) string { return r.Object(oid).Head().Name }

func isSystemSchema(oid catalog.OID) bool {
	return oid == catalog.SystemSchema || oid == catalog.InformationSchema
}

func (r *reader) classSubject(c class) catalog.Object {
	return r.subjectOf(catalog.RelationClass, c.Head().OID)
}

func (r *reader) routineSubject(f *routine) catalog.Object {
	return r.subjectOf(catalog.FunctionClass, f.OID)
}

package pgcatalog

import (
	"sync/atomic"
	"weak"

	"github.com/penstockdb/penstock/catalog"
)

// sharedList keeps a list that depends only on the catalog's objects. Statements share it until those change,
// so none may alter it.
type sharedList[T any] struct {
	last atomic.Pointer[listVersion[T]]
}

type listVersion[T any] struct {
	objects weak.Pointer[catalog.Objects]
	list    T
}

func (s *sharedList[T]) get(r *reader, list func() T) T {
	objects, last := weak.Make(r.Objects()), s.last.Load()
	if last == nil || last.objects != objects {
		last = &listVersion[T]{objects, list()}
		s.last.Store(last)
	}
	return last.list
}

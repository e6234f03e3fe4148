package local

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/penstockdb/penstock/internal/storage/source/filestore"
)

// output is written under a temporary name.
type output struct {
	name string
	place
	temporary string
	file      *os.File
	// unflushed counts the bytes written since the last sync began.
	unflushed int
	// syncs runs beside the writes, so that little is left for the last sync.
	syncs errgroup.Group
}

// writebackBytes is the least that is written between two syncs.
const writebackBytes = 8 << 20

// Create implements filestore.Store.
func (s *Store) Create(_ context.Context, name string) (filestore.Output, error) {
	at, err := s.locate(name, true)
	if err != nil {
		return nil, err
	}
	mode := os.FileMode(0o644)
	if info, err := at.root.Stat(at.relative); err == nil {
		if !info.Mode().IsRegular() {
			return nil, filestore.NotAFile(name)
		}
		mode = info.Mode().Perm()
	}
	// The leading dot hides it from a folder's table meanwhile.
	temporary := filepath.Join(filepath.Dir(at.relative), ".penstock-"+rand.Text())
	file, err := at.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, fileError("create", name, err)
	}
	o := &output{name: name, place: at, temporary: temporary, file: file}
	o.syncs.SetLimit(1)
	return o, nil
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.file.Write(p)
	if err != nil {
		return n, fileError("write", o.name, err)
	}
	o.unflushed += n
	if o.unflushed >= writebackBytes && o.syncs.TryGo(o.file.Sync) {
		o.unflushed = 0
	}
	return n, nil
}

// Commit syncs the file and gives it its name.
func (o *output) Commit() error {
	err := errors.Join(o.syncs.Wait(), o.file.Sync())
	if err == nil {
		err = o.root.Rename(o.temporary, o.relative)
	}
	if err == nil {
		err = o.syncName()
	}
	if err != nil {
		return fileError("write", o.name, err)
	}
	return nil
}

// syncName syncs the folder, so that a new name survives a power cut.
func (p place) syncName() error {
	parent, err := p.root.Open(filepath.Dir(p.relative))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}

// Close closes the file, and removes it unless it was committed.
func (o *output) Close() {
	_ = o.syncs.Wait() // Only a commit needs it to have worked.
	o.file.Close()
	_ = o.root.Remove(o.temporary)
}

// CreateFolder makes a new, private folder under a writable one. The caller closes it.
func (s *Store) CreateFolder(name string) (*os.Root, error) {
	at, err := s.locate(name, true)
	if err != nil {
		return nil, err
	}
	if err := at.root.Mkdir(at.relative, 0o700); err != nil {
		return nil, fileError("create", name, err)
	}
	if err := at.syncName(); err != nil {
		return nil, fileError("create", name, err)
	}
	root, err := at.root.OpenRoot(at.relative)
	if err != nil {
		return nil, fileError("open", name, err)
	}
	return root, nil
}

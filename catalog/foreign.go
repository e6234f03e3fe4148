package catalog

import "fmt"

// The namespaces of foreign servers and their user mappings, which lie in no schema.
const (
	Servers      Space = "server"
	UserMappings Space = "user mapping"
)

// Option is an option of a server, a user mapping, a foreign table or a column of one.
type Option struct{ Name, Value string }

// ForeignOptions are in the order in which they were given.
type ForeignOptions []Option

// Map returns the values by name.
func (options ForeignOptions) Map() map[string]string {
	values := make(map[string]string, len(options))
	for _, o := range options {
		values[o.Name] = o.Value
	}
	return values
}

// Server is a remote engine.
type Server struct {
	Header
	Wrapper       string
	Type, Version string         `json:",omitempty"`
	Options       ForeignOptions `json:",omitempty"`
}

func (*Server) Space() Space { return Servers }
func (*Server) Noun() string { return "server" }

// UserMapping says as whom a role connects to a server. Its Name is UserMappingName.
type UserMapping struct {
	Header
	Server OID
	// Role is 0 for PUBLIC.
	Role OID
	// Options hold secrets.
	Options ForeignOptions `json:",omitempty"`
}

func (*UserMapping) Space() Space { return UserMappings }
func (*UserMapping) Noun() string { return "user mapping" }

// UserMappingName makes a name that no renaming of the server or the role changes.
func UserMappingName(server, role OID) string { return fmt.Sprint(server, "/", role) }

// Server returns the named server, or nil.
func (s *Snapshot) Server(serverName string) *Server {
	server, _ := s.Named(Servers, 0, serverName).(*Server)
	return server
}

// UserMapping returns a role's own mapping for a server, or nil.
func (s *Snapshot) UserMapping(server, role OID) *UserMapping {
	mapping, _ := s.Named(UserMappings, 0, UserMappingName(server, role)).(*UserMapping)
	return mapping
}

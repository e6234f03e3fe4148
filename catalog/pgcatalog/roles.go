package pgcatalog

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/types"
)

// hiddenPassword stands for every password. Not even a superuser is shown a verifier.
const hiddenPassword = "********"

func (r *reader) aclItems(acl catalog.ACL) []string { return mapped(acl, r.ACLItem) }

// acl is nil where the privileges are those that the object's owner and everyone have by default.
func (r *reader) acl(o catalog.Object) []string {
	access := r.Access(o)
	if slices.Equal(access.ACL, catalog.ClassOf(o).Default(o.Head().Owner)) {
		return nil
	}
	return r.aclItems(access.ACL)
}

func (r *reader) columnACL(a attribute) any {
	if isSystem(a.class) {
		return nil
	}
	acl := r.Access(a.class).Columns[a.Number]
	return when(len(acl) > 0, r.aclItems(acl))
}

// defaultACL is acldefault, whose letters for a sequence and a server are not those of pg_default_acl.
func (r *reader) defaultACL(kind string, owner catalog.OID) (any, error) {
	switch kind {
	case "r", "f", "n", "d":
		return r.aclItems(catalog.Class(kind).Default(owner)), nil
	case "s":
		return r.aclItems(catalog.SequenceClass.Default(owner)), nil
	case "S", "F":
		return r.aclItems(catalog.ServerClass.Default(owner)), nil
	case "T", "l":
		everyone := catalog.Grant{Grantee: catalog.Public, Grantor: owner, Privileges: catalog.UsagePrivilege}
		return r.aclItems(slices.Concat(catalog.ACL{everyone}, catalog.ServerClass.Default(owner))), nil
	case "t":
		return r.aclItems(catalog.ACL{{Grantee: owner, Grantor: owner, Privileges: catalog.CreatePrivilege}}), nil
	case "c", "L", "p":
		return []string{}, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized object type abbreviation: %s", kind)
}

var aclItem = regexp.MustCompile(`^("(?:[^"]|"")*"|\w*)=([a-zA-Z*]*)/("(?:[^"]|"")*"|\w+)$`)

// explodeACL is aclexplode. It reads the items that Snapshot.ACLItem writes.
func (r *reader) explodeACL(items []types.Value) (exploded [][]any, err error) {
	for _, item := range items {
		parts := aclItem.FindStringSubmatch(item.Bytes)
		if parts == nil {
			return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type aclitem: "%s"`, item.Bytes)
		}
		grantee, letters, grantor := r.roleInACL(parts[1]), parts[2], r.roleInACL(parts[3])
		for _, privilege := range (catalog.ConnectPrivilege<<1 - 1).Each() {
			if letter := privilege.Letter(); strings.Contains(letters, letter) {
				exploded = append(exploded, []any{grantor, grantee, privilege.String(), strings.Contains(letters, letter+"*")})
			}
		}
	}
	return exploded, nil
}

func (r *reader) roleInACL(written string) catalog.OID {
	if strings.HasPrefix(written, `"`) {
		written = strings.ReplaceAll(written[1:len(written)-1], `""`, `"`)
	}
	if role, err := r.RoleNamed(written); err == nil {
		return role.OID
	}
	return catalog.Public
}

func (r *reader) roles(keep func(*catalog.Role) bool) []*catalog.Role {
	return where(catalog.All[*catalog.Role](r.Snapshot), keep)
}

func everyRole(*catalog.Role) bool     { return true }
func canLogIn(role *catalog.Role) bool { return role.Login }

func roleSettings(role *catalog.Role) any {
	return when(len(role.Settings) > 0, mapped(slices.Sorted(maps.Keys(role.Settings)), func(name string) string { return name + "=" + role.Settings[name] }))
}

func validUntil(role *catalog.Role) any {
	if role.ValidUntil == nil {
		return nil
	}
	return *role.ValidUntil
}

func roleRows(r *reader) rows {
	return rowsOf(r.roles(everyRole), headed[*catalog.Role]("oid", "rolname", "", ""), getters[*catalog.Role]{
		"rolsuper":      func(role *catalog.Role) any { return role.Superuser },
		"rolinherit":    func(role *catalog.Role) any { return role.Inherit },
		"rolcreaterole": func(role *catalog.Role) any { return role.CreateRole },
		"rolcreatedb":   func(role *catalog.Role) any { return role.CreateDB },
		"rolcanlogin":   func(role *catalog.Role) any { return role.Login },
		"rolconnlimit":  func(role *catalog.Role) any { return role.ConnectionLimit },
		"rolvaliduntil": validUntil,
		"rolconfig":     roleSettings,
	})
}

const userColumns = `
	usename name, usesysid oid, usecreatedb usesuper bool, userepl usebypassrls bool=f,
	passwd text=` + hiddenPassword + `, valuntil timestamptz, useconfig _text`

func userRows(r *reader) rows {
	return rowsOf(r.roles(canLogIn), headed[*catalog.Role]("usesysid", "usename", "", ""), getters[*catalog.Role]{
		"usecreatedb": func(role *catalog.Role) any { return role.CreateDB },
		"usesuper":    func(role *catalog.Role) any { return role.Superuser },
		"valuntil":    validUntil,
		"useconfig":   roleSettings,
	})
}

// membership is a row of pg_auth_members.
type membership struct {
	catalog.Membership
	oid, member catalog.OID
}

func (r *reader) memberships() (all []membership) {
	for _, role := range r.roles(everyRole) {
		for _, m := range role.MemberOf {
			all = append(all, membership{m, firstMembership + catalog.OID(len(all)), role.OID})
		}
	}
	return all
}

var roleRelations = []definition{
	{"pg_authid", pgAuthID, `
		oid oid, rolname name, rolsuper rolinherit rolcreaterole rolcreatedb rolcanlogin rolreplication rolbypassrls bool,
		rolconnlimit int4, rolpassword text?, rolvaliduntil timestamptz?`, roleRows},
	{"pg_roles", 0, `
		rolname name, rolsuper rolinherit rolcreaterole rolcreatedb rolcanlogin bool, rolreplication bool=f, rolconnlimit int4,
		rolpassword text=` + hiddenPassword + `, rolvaliduntil timestamptz, rolbypassrls bool=f, rolconfig _text, oid oid`, roleRows},
	{"pg_user", 0, userColumns, userRows},
	{"pg_shadow", 0, userColumns, userRows},
	{"pg_group", 0, `groname name, grosysid oid, grolist _oid`, func(r *reader) rows {
		members := map[catalog.OID][]catalog.OID{}
		for _, m := range r.memberships() {
			members[m.Role] = append(members[m.Role], m.member)
		}
		return rowsOf(r.roles(func(role *catalog.Role) bool { return !role.Login }), headed[*catalog.Role]("grosysid", "groname", "", ""),
			getters[*catalog.Role]{"grolist": func(role *catalog.Role) any { return append([]catalog.OID{}, members[role.OID]...) }})
	}},
	{"pg_auth_members", 1261, `oid roleid member grantor oid, admin_option inherit_option set_option bool`, func(r *reader) rows {
		return rowsOf(r.memberships(), getters[membership]{
			"oid":            func(m membership) any { return m.oid },
			"roleid":         func(m membership) any { return m.Role },
			"member":         func(m membership) any { return m.member },
			"grantor":        func(m membership) any { return m.Grantor },
			"admin_option":   func(m membership) any { return m.Admin },
			"inherit_option": func(m membership) any { return m.Inherit },
			"set_option":     func(m membership) any { return m.Set },
		})
	}},
	{"pg_db_role_setting", 2964, `setdatabase setrole oid, setconfig _text?`, func(r *reader) rows {
		return rowsOf(r.roles(func(role *catalog.Role) bool { return len(role.Settings) > 0 }),
			headed[*catalog.Role]("setrole", "", "", ""), getters[*catalog.Role]{"setconfig": roleSettings})
	}},
	// pg_dump writes only the privileges that differ from these.
	{"pg_init_privs", 3394, `objoid classoid oid, objsubid int4, privtype char=i, initprivs _aclitem`, func(r *reader) rows {
		born := where(catalog.All[catalog.Object](r.Snapshot), func(o catalog.Object) bool {
			return isSystem(o) || o.Space() == catalog.Schemas && o.Head().OID < catalog.FirstUserOID
		})
		return rowsOf(born, headed[catalog.Object]("objoid", "", "", ""), getters[catalog.Object]{
			"classoid":  func(o catalog.Object) any { return catalogOf(o) },
			"initprivs": func(o catalog.Object) any { return r.aclItems(catalog.InitialACL(o)) },
		})
	}},
	{"pg_default_acl", 826, `oid defaclrole defaclnamespace oid, defaclobjtype char, defaclacl _aclitem`, func(r *reader) rows {
		type defaults = *catalog.DefaultPrivileges
		changed := where(catalog.All[defaults](r.Snapshot), func(d defaults) bool {
			return !slices.Equal(d.ACL, choose(d.InSchema == 0, d.Class.Default(d.Owner), nil))
		})
		return rowsOf(changed, headed[defaults]("oid", "", "", "defaclrole"), getters[defaults]{
			"defaclnamespace": func(d defaults) any { return d.InSchema },
			"defaclobjtype":   func(d defaults) any { return d.Class },
			"defaclacl":       func(d defaults) any { return r.aclItems(d.ACL) },
		})
	}},
}

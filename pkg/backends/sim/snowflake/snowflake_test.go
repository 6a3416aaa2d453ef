package snowflake_test

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/snowflake"
)

type client struct {
	t                testing.TB
	url, token, role string
}

type answer struct {
	Status                int
	Zipped                bool
	Code, StatementHandle string
	Data                  [][]*string
	ResultSetMetaData     struct {
		NumRows int
		RowType []struct{ Name string }
	}
}

func start(t testing.TB) (*snowflake.Service, client) {
	s := snowflake.Demo()
	s.Create("ROLE", "R", `"a.b"`)
	server := sim.Serve(s)
	t.Cleanup(server.Close)
	return s, client{t: t, url: server.URL, token: s.Admin.Token}
}

func (c client) send(method, path, sql string) answer {
	body, _ := json.Marshal(map[string]string{"statement": sql, "role": c.role})
	r, _ := http.NewRequest(method, c.url+"/api/v2/statements"+path, bytes.NewReader(body))
	r.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}, "Accept": {"application/json"}}
	reply, err := http.DefaultClient.Do(r)
	if err != nil {
		c.t.Fatal(err)
	}
	defer reply.Body.Close()
	a := answer{Status: reply.StatusCode, Zipped: reply.Uncompressed}
	if err := json.NewDecoder(reply.Body).Decode(&a); err != nil {
		c.t.Fatal(err)
	}
	return a
}

func (c client) run(sql string) answer { return c.send("POST", "", sql) }

// shows compares some columns of a result, in any order of rows.
func (c client) shows(sql, columns string, want ...string) {
	c.t.Helper()
	a := c.run(sql)
	var got []string
	for _, row := range a.Data {
		var cells []string
		for name := range strings.FieldsSeq(columns) {
			i := slices.IndexFunc(a.ResultSetMetaData.RowType, func(c struct{ Name string }) bool { return c.Name == name })
			cells = append(cells, *row[i])
		}
		got = append(got, strings.Join(cells, "|"))
	}
	slices.Sort(got)
	slices.Sort(want)
	equal(c.t, fmt.Sprintf("%s %q", a.Code, got), fmt.Sprintf("090001 %q", want))
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRefusals(t *testing.T) {
	s, c := start(t)
	s.Create("IMPORTED DATABASE", "FEED")
	s.Create("DATABASE ROLE", "SALES.READER")
	for sql, code := range map[string]string{
		`SHOW ROLES; SHOW USERS`:                                        "000008",
		`USE ROLE R`:                                                    "001003",
		`GRANT USAGE ON VOLUME V TO ROLE R`:                             "001003",
		`GRANT USAGE ON FUNCTION A.B."F(NUMBER)" TO ROLE R`:             "001003",
		`GRANT ROLE "analyst" TO USER ANN`:                              "002003",
		`GRANT SELECT ON DATABASE SALES TO ROLE R`:                      "003008",
		`GRANT USAGE ON DATABASE FEED TO ROLE R`:                        "003028",
		`GRANT USAGE ON DATABASE FINANCE TO DATABASE ROLE SALES.READER`: "003029",
		`GRANT ROLE ANALYST TO ROLE SALES_READER`:                       "003013",
		`REVOKE ROLE SYSADMIN FROM ROLE ACCOUNTADMIN`:                   "003042",
		`REVOKE OWNERSHIP ON DATABASE SALES FROM ROLE SYSADMIN`:         "003035",
		`GRANT OWNERSHIP ON DATABASE SALES TO ROLE R`:                   "003036",
		`GRANT WRITE ON FUTURE STAGES IN SCHEMA SALES.RAW TO ROLE R`:    "003511",
		`REVOKE READ ON STAGE SALES.RAW.UPLOADS FROM ROLE LOADER`:       "003512",
		`CREATE ROLE r`: "002002",
	} {
		a := c.run(sql)
		equal(t, fmt.Sprint(sql, a.Status, a.Code), fmt.Sprint(sql, 422, code))
	}
}

func TestSpellings(t *testing.T) {
	s, c := start(t)
	s.SetQuirks(snowflake.Quirks{Shuffle: 7, Before202606: true})
	s.Create("FUNCTION", "D.S.F(NUMBER)")
	s.Create("VIEW", `D.S."my.v"`)
	s.Create("EXTERNAL VOLUME", "COLD")
	s.Create("IMPORTED DATABASE", "FEED")
	s.Create("TABLE", "FEED.PUB.RATES")
	s.Put(snowflake.Row{Privilege: "USE", Type: "NEW THING", Name: "D.S.X", To: "R"})
	for _, what := range []string{`usage on function d.s."F"(int)`, `SELECT ON VIEW D.S."my.v"`, "ALL ON EXTERNAL VOLUME COLD", "ROLE PUBLIC", `ROLE "a.b"`,
		"IMPORTED PRIVILEGES ON DATABASE FEED", "INHERITED SELECT ON ALL TABLES IN DATABASE D", "USAGE ON FUTURE FILE FORMATS IN SCHEMA D.S"} {
		equal(t, c.run("GRANT "+what+" TO ROLE r").Status, 200)
	}
	c.shows("SHOW GRANTS TO ROLE R", "privilege granted_on name", `USAGE|FUNCTION|D.S."F(ARG1 NUMBER):VARCHAR(16777216)"`, `SELECT|TABLE|D.S."my.v"`,
		"USAGE|VOLUME|COLD", `USAGE|ROLE|"a.b"`, "USAGE|DATABASE|FEED", "USAGE|SCHEMA|FEED.PUB", "SELECT|TABLE|FEED.PUB.RATES", "SELECT|TABLE|", "USE|NEW_THING|D.S.X")
	c.shows("SHOW FUTURE GRANTS TO ROLE R", "grant_on name", "FILE_FORMAT|D.S.<FILE_FORMAT>")
	c.shows("SHOW GRANTS OF ROLE ANALYST", "granted_to grantee_name", "USER|ANN", "USER|RAJ")
	c.shows("SHOW ROLES LIMIT 5 FROM 'SYSADMIN'", "name is_inherited granted_to_roles", "USERADMIN|Y|1", "a.b|N|1")
	c.shows("SHOW OBJECTS IN DATABASE D", "schema_name name kind", "INFORMATION_SCHEMA|TABLES|VIEW", "S|my.v|VIEW")
	c.shows("SHOW USER FUNCTIONS IN SCHEMA D.S", "arguments", "F(NUMBER) RETURN VARCHAR")
	c.shows("SELECT CURRENT_USER(), CURRENT_ROLE() AS r", "CURRENT_USER() R", "ADMIN|ACCOUNTADMIN")
	s.SetQuirks(snowflake.Quirks{MaxListRows: 2})
	equal(t, c.run("SHOW TERSE USERS").Status, 422)
	c.shows("SHOW TERSE USERS LIMIT 2", "name", "ADMIN", "ANN")
}

func TestAuthority(t *testing.T) {
	s, admin := start(t)
	weak, security := admin, admin
	weak.token, security.token = s.AddCaller("TOM", "R").Token, s.AddCaller("SAM", "SECURITYADMIN").Token
	weak.shows("SHOW GRANTS TO ROLE LOADER", "name")
	weak.shows("REVOKE USAGE ON DATABASE SALES FROM ROLE LOADER", "status", "Statement executed successfully. 0 objects affected.")
	s.MustExec("GRANT USAGE ON DATABASE SALES TO ROLE R WITH GRANT OPTION")
	equal(t, weak.run("GRANT MONITOR ON DATABASE SALES TO ROLE LOADER").Code, "003102")
	equal(t, weak.run("GRANT USAGE ON DATABASE SALES TO ROLE LOADER").Status, 200)
	weak.shows("SHOW GRANTS TO ROLE LOADER", "name granted_by", "SALES|R", "SALES|SYSADMIN")
	equal(t, admin.run("REVOKE GRANT OPTION FOR USAGE ON DATABASE SALES FROM ROLE R").Code, "003037")
	equal(t, admin.run("REVOKE USAGE ON DATABASE SALES FROM ROLE R CASCADE").Status, 200)
	equal(t, security.run("GRANT EXECUTE TASK, CREATE ROLE ON ACCOUNT TO ROLE R").Code, "003011")
	s.SetQuirks(snowflake.Quirks{DropWrites: true})
	equal(t, admin.run("REVOKE CREATE ROLE ON ACCOUNT FROM ROLE R").Status, 200)
	equal(t, strings.Join(s.Privileges("R"), ";"), "CREATE ROLE ON ACCOUNT")
}

func TestFutureGrantsAndOracle(t *testing.T) {
	s, _ := start(t)
	s.MustExec("GRANT SELECT ON FUTURE TABLES IN DATABASE SALES TO ROLE R")
	s.Create("TABLE", "SALES.CORE.NEW", "SALES.RAW.NEW")
	equal(t, s.Can("USER ANN", "SELECT", "TABLE", "SALES.CORE.NEW"), true)
	equal(t, s.Holds("R", "SELECT", "TABLE", "SALES.CORE.NEW"), false)
	equal(t, s.Holds("R", "SELECT", "TABLE", "SALES.RAW.NEW"), true)
	equal(t, s.Can("R", "SELECT", "TABLE", "SALES.RAW.NEW"), false)
	s.Drop("SCHEMA", "SALES.RAW")
	equal(t, strings.Join(s.Privileges("R"), ";"), "SELECT ON FUTURE TABLES IN DATABASE SALES")
}

func TestPollingPartitionsAndReplay(t *testing.T) {
	s, c := start(t)
	s.SetQuirks(snowflake.Quirks{Polls: 2, ThrottlePolls: true, PartitionRows: 4})
	first := c.run("SHOW USERS")
	path := "/" + first.StatementHandle
	equal(t, first.Status, 202)
	equal(t, c.send("GET", path, "").Status, 429)
	equal(t, c.send("GET", path, "").ResultSetMetaData.NumRows, 6)
	rest := c.send("GET", path+"?partition=1", "")
	equal(t, fmt.Sprint(rest.Zipped, len(rest.Data), rest.ResultSetMetaData.NumRows), "true 2 0")
	s.SetQuirks(snowflake.Quirks{})
	equal(t, c.send("POST", "?requestId=1", "CREATE ROLE X").Status, 200)
	equal(t, c.send("POST", "?requestId=1", "CREATE ROLE X").Status, 422)
	equal(t, c.send("POST", "?requestId=1&retry=true", "CREATE ROLE X").Status, 200)
}

func TestLogin(t *testing.T) {
	s, c := start(t)
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	s.SetPublicKey(s.Admin, &key.PublicKey)
	der, _ := x509.MarshalPKIXPublicKey(&key.PublicKey)
	sum := sha256.Sum256(der)
	sign := func(subject string, age time.Duration) string {
		issued := time.Now().Add(-age).Unix()
		claims := jwt.MapClaims{"sub": subject, "iss": subject + ".SHA256:" + base64.StdEncoding.EncodeToString(sum[:]), "iat": issued, "exp": issued + 3000}
		token, _ := jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(key)
		return token
	}
	for _, test := range []struct {
		token, role string
		want        int
	}{
		{sign("XY12345.ADMIN", 0), "SYSADMIN", 200}, {sign("XY12345.ADMIN", time.Hour), "", 401}, {sign("xy12345.admin", 0), "", 401},
		{"wrong", "", 401}, {s.Admin.OAuthToken, "sysadmin", 400}, {s.Admin.Token, "SYSADMIN", 400},
	} {
		c.token, c.role = test.token, test.role
		equal(t, c.run("SHOW DATABASES").Status, test.want)
	}
}

// BenchmarkRead reads 50,000 grants, one role of 400 at a time.
func BenchmarkRead(b *testing.B) {
	s, c := start(b)
	for i := range 125 {
		s.Create("TABLE", fmt.Sprint("D.S.T", i))
	}
	for i := range 400 {
		s.MustExec(fmt.Sprint("CREATE ROLE R", i), fmt.Sprint("GRANT SELECT ON ALL TABLES IN DATABASE D TO ROLE R", i))
	}
	for b.Loop() {
		for i := range 400 {
			equal(b, len(c.run(fmt.Sprint("SHOW GRANTS TO ROLE R", i)).Data), 125)
		}
	}
}

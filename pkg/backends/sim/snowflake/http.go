package snowflake

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"aclctl/pkg/backends/sim"
)

const (
	statementsPath = "/api/v2/statements"
	keptStatements = 10_000 // older results are forgotten, to bound memory
)

type request struct {
	Statement  string         `json:"statement"`
	Role       string         `json:"role"`
	Timeout    int            `json:"timeout"`
	Parameters map[string]any `json:"parameters"`
}

type fields map[string]any

type reply struct {
	status int
	body   fields
	gzip   bool
}

// A statement is a submitted request. It acts at once, even if it answers 202.
type statement struct {
	handle, requestID string
	user              objectKey
	pendingPolls      int
	failure           *Error
	columns           []string
	partitions        [][][]*string
}

// Describe keys a submission by its SQL, and a poll by its handle and partition.
func (s *Service) Describe(r *http.Request, body []byte) sim.Call {
	var req request
	if r.URL.Path != statementsPath || json.Unmarshal(body, &req) != nil {
		return sim.Call{Key: strings.TrimSpace(strings.TrimPrefix(r.URL.Path, statementsPath+"/") + " " + r.URL.Query().Get("partition"))}
	}
	sql := strings.ToUpper(strings.TrimSpace(req.Statement))
	return sim.Call{Key: req.Statement, Write: !strings.HasPrefix(sql, "SHOW") && !strings.HasPrefix(sql, "SELECT")}
}

// Refuse writes the reply for a 429 or a 5xx status.
func (s *Service) Refuse(w http.ResponseWriter, _ *http.Request, status int) {
	code := "000603"
	if status == http.StatusTooManyRequests {
		code = "390505"
	}
	refusal(status, code, http.StatusText(status)+".").write(w)
}

func refusal(status int, code, message string) reply {
	return reply{status: status, body: fields{"code": code, "message": message}}
}

func (p reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	encoder := json.NewEncoder(w)
	if p.gzip {
		w.Header().Set("Content-Encoding", "gzip")
		zip, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		defer zip.Close()
		encoder = json.NewEncoder(zip)
	}
	w.WriteHeader(p.status)
	_ = encoder.Encode(p.body)
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.route(r).write(w) }

func (s *Service) route(r *http.Request) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	l, ok := s.authenticate(r)
	switch {
	case !ok:
		// The real service also repeats the token.
		return refusal(http.StatusUnauthorized, "390303", "Invalid access token: "+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	case r.UserAgent() == "" || !strings.Contains(r.Header.Get("Accept"), "application/json"):
		return refusal(http.StatusBadRequest, "391902", "The User-Agent and Accept headers are required.")
	case r.Method == http.MethodPost && r.URL.Path == statementsPath:
		return s.submit(r, l)
	}
	handle, cancel := strings.CutSuffix(strings.TrimPrefix(r.URL.Path, statementsPath+"/"), "/cancel")
	st := s.statements[handle]
	switch {
	case st == nil || st.user != l.user:
		return refusal(http.StatusNotFound, "000709", "Statement "+handle+" not found")
	case cancel && r.Method == http.MethodPost:
		if st.pendingPolls > 0 {
			st.pendingPolls, st.failure = 0, &Error{"000604", "57014", "SQL execution canceled"}
		}
		return st.reply(http.StatusOK, "000604", "57014", "SQL execution canceled")
	case cancel || r.Method != http.MethodGet:
		return refusal(http.StatusMethodNotAllowed, "390400", "Method not allowed.")
	}
	return s.poll(st, r.URL.Query().Get("partition"))
}

func (s *Service) submit(r *http.Request, l login) reply {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		return refusal(http.StatusUnsupportedMediaType, "390400", "Unsupported Content-Type.")
	}
	var req request
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil || req.Statement == "" {
		return refusal(http.StatusBadRequest, "390142", "Incoming request does not contain a valid payload.")
	}
	for name := range req.Parameters {
		if strings.EqualFold(name, "QUOTED_IDENTIFIERS_IGNORE_CASE") {
			return refusal(http.StatusBadRequest, "391917", "Invalid parameter "+name+".")
		}
	}
	role := s.assume(l, req.Role)
	if role == nil {
		return refusal(http.StatusBadRequest, "390186", "Role '"+req.Role+"' specified in the connect string is not granted to this user.")
	}
	query := r.URL.Query()
	if st := s.succeeded[query.Get("requestId")]; st != nil && st.user == l.user && query.Get("retry") == "true" {
		return st.answer()
	}
	st := &statement{requestID: query.Get("requestId"), user: l.user, pendingPolls: s.quirks.Polls}
	if query.Get("async") == "true" {
		st.pendingPolls = max(st.pendingPolls, 1)
	}
	var result table
	if unknown := s.quirks.Unknown; unknown != nil && unknown.MatchString(req.Statement) {
		st.failure = &Error{"001003", "42000", "SQL compilation error:\nsyntax error"}
	} else {
		result, st.failure = s.execute(session{user: s.objects[l.user], current: role, discard: s.quirks.DropWrites}, req.Statement)
	}
	st.partition(result, s.quirks)
	s.remember(st)
	return st.answer()
}

func handleOf(n int) string { return fmt.Sprintf("01b70000-0000-4000-8000-%012x", n) }

func (s *Service) remember(st *statement) {
	s.submitted++
	st.handle = handleOf(s.submitted)
	s.statements[st.handle] = st
	if st.failure == nil && st.requestID != "" {
		s.succeeded[st.requestID] = st
	}
	if old := s.statements[handleOf(s.submitted-keptStatements)]; old != nil {
		delete(s.statements, old.handle)
		delete(s.succeeded, old.requestID)
	}
}

func (s *Service) poll(st *statement, partition string) reply {
	st.pendingPolls = max(st.pendingPolls-1, 0)
	n, err := strconv.Atoi(cmp.Or(partition, "0"))
	switch {
	case st.pendingPolls > 0 && s.quirks.ThrottlePolls:
		return refusal(http.StatusTooManyRequests, "390505", "Too many requests.")
	case err != nil || n < 0 || n >= len(st.partitions):
		return refusal(http.StatusBadRequest, "391922", "Invalid partition "+partition+".")
	case n == 0 || st.pendingPolls > 0 || st.failure != nil:
		return st.answer()
	}
	return reply{status: http.StatusOK, body: fields{"data": st.partitions[n]}, gzip: true}
}

func (st *statement) partition(result table, q Quirks) {
	st.columns = slices.DeleteFunc(result.columns, func(column string) bool { return slices.Contains(q.Omitted, column) })
	if q.Shuffle != 0 && slices.Contains(st.columns, "created_on") {
		st.columns = append(st.columns, "added_in_a_release")
		shuffle(q.Shuffle, st.columns[1:])
	}
	rows := make([][]*string, len(result.rows))
	for i, r := range result.rows {
		rows[i] = make([]*string, len(st.columns))
		for j, column := range st.columns {
			if cell, ok := r[column]; ok {
				rows[i][j] = &cell
			}
		}
	}
	if st.partitions = slices.Collect(slices.Chunk(rows, cmp.Or(q.PartitionRows, 2000))); len(rows) == 0 {
		st.partitions = append(st.partitions, rows)
	}
}

func shuffle[T any](seed uint64, list []T) {
	if seed != 0 {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
}

func (st *statement) reply(status int, code, state, message string) reply {
	return reply{status: status, body: fields{
		"code": code, "sqlState": state, "message": message,
		"statementHandle": st.handle, "statementStatusUrl": statementsPath + "/" + st.handle,
	}}
}

func (st *statement) answer() reply {
	if st.pendingPolls > 0 {
		return st.reply(http.StatusAccepted, "333334", "00000", "Asynchronous execution in progress.")
	}
	if e := st.failure; e != nil {
		return st.reply(http.StatusUnprocessableEntity, e.Code, e.SQLState, e.Message)
	}
	var rowType, info []fields
	for _, column := range st.columns {
		kind := "text"
		if column == "created_on" || column == "expires_on" {
			kind = "timestamp_ltz"
		}
		rowType = append(rowType, fields{"name": column, "type": kind, "nullable": true})
	}
	total := 0
	for _, rows := range st.partitions {
		total += len(rows)
		// The size is an estimate: measuring it would encode every partition twice.
		info = append(info, fields{"rowCount": len(rows), "uncompressedSize": 16 * len(rows) * len(st.columns)})
	}
	p := st.reply(http.StatusOK, "090001", "00000", executed)
	p.body["resultSetMetaData"] = fields{"numRows": total, "format": "jsonv2", "rowType": rowType, "partitionInfo": info}
	p.body["data"] = st.partitions[0]
	return p
}

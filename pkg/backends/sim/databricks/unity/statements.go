package unity

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"aclctl/pkg/backends/sim/databricks"
)

const sqlPrefix = "/api/2.0/sql/statements"

type submission struct {
	WarehouseID   string `json:"warehouse_id"`
	Statement     string `json:"statement"`
	Catalog       string `json:"catalog"`
	Schema        string `json:"schema"`
	WaitTimeout   string `json:"wait_timeout"`
	OnWaitTimeout string `json:"on_wait_timeout"`
	Disposition   string `json:"disposition"`
	Format        string `json:"format"`
	RowLimit      int    `json:"row_limit"`
	Parameters    []struct {
		Name  string  `json:"name"`
		Value *string `json:"value"`
	} `json:"parameters"`
}

// A statement is evaluated when it arrives and shows its result when it ends.
type statement struct {
	id, authorID string
	ends         time.Time
	pending      int
	canceled     bool
	failure      error
	manifest     fields
	chunks       []fields
}

func (st *statement) running() bool { return st.pending > 0 || time.Now().Before(st.ends) }

// Running counts the SQL statements that have neither ended nor been cancelled.
func (s *Service) Running() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	count := 0
	for _, st := range s.statements {
		if st.running() && !st.canceled {
			count++
		}
	}
	return count
}

func (s *Service) serveSQL(w http.ResponseWriter, r *http.Request, who databricks.Identity) {
	serve := s.follow
	if r.Method == http.MethodPost && strings.TrimSuffix(r.URL.Path, "/") == sqlPrefix {
		serve = s.submit
	}
	reply, err := serve(r, who)
	answer(w, reply, err)
}

func (s *Service) submit(r *http.Request, who databricks.Identity) (fields, *databricks.Error) {
	var sub submission
	if err := databricks.Decode(r, &sub); err != nil {
		return nil, err
	}
	seconds, inSeconds := strings.CutSuffix(cmp.Or(sub.WaitTimeout, "10s"), "s")
	wait, bad := strconv.Atoi(seconds)
	if bad != nil || !inSeconds || wait != 0 && (wait < 5 || wait > 50) {
		return nil, databricks.Invalid("wait_timeout must be 0s, or between 5s and 50s.")
	}
	st, err := s.start(sub, who)
	if err != nil {
		return nil, err
	}
	if wait == 0 {
		return fields{"statement_id": st.id, "status": fields{"state": "PENDING"}}, nil
	}
	select {
	case <-time.After(min(time.Until(st.ends), time.Duration(wait)*time.Second)):
	case <-r.Context().Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	st.canceled = st.canceled || st.running() && sub.OnWaitTimeout == "CANCEL"
	return st.report(), nil
}

func (s *Service) start(sub submission, who databricks.Identity) (*statement, *databricks.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case sub.Statement == "" || sub.WarehouseID == "":
		return nil, databricks.Invalid("statement and warehouse_id are required.")
	case !s.warehouses[sub.WarehouseID]:
		return nil, databricks.Errorf(http.StatusNotFound, "NOT_FOUND", "The warehouse %s was not found.", sub.WarehouseID)
	case cmp.Or(sub.Disposition, "INLINE") != "INLINE" || cmp.Or(sub.Format, "JSON_ARRAY") != "JSON_ARRAY":
		return nil, databricks.Invalid("Only the INLINE disposition with the JSON_ARRAY format is simulated.")
	}
	st := &statement{
		id:       fmt.Sprintf("01f00000-0000-1000-8000-%012x", s.next()),
		authorID: who.ID,
		ends:     time.Now().Add(s.quirks.StatementDuration),
		pending:  s.quirks.PendingReplies,
	}
	st.failure = s.execute(st, sub, s.callerFor(who))
	s.statements[st.id] = st
	return st, nil
}

func (s *Service) execute(st *statement, sub submission, c caller) error {
	if s.quirks.FailStatements {
		return fmt.Errorf("[INTERNAL_ERROR] The warehouse %s stopped", sub.WarehouseID)
	}
	q, err := parse(sub)
	if err != nil {
		return err
	}
	rows, err := s.evaluate(q, c)
	if err != nil {
		return err
	}
	total := len(rows)
	for _, limit := range []int{sub.RowLimit, s.quirks.TruncateRows} {
		if limit > 0 {
			rows = rows[:min(limit, len(rows))]
		}
	}
	if err := s.split(st, rows); err != nil {
		return err
	}
	var columns []fields
	for i, name := range q.columns {
		columns = append(columns, fields{"name": name, "position": i, "type_name": "STRING", "type_text": "STRING"})
	}
	st.manifest = fields{
		"format": "JSON_ARRAY", "schema": fields{"column_count": len(columns), "columns": columns},
		"total_chunk_count": len(st.chunks), "total_row_count": len(rows), "truncated": len(rows) < total,
	}
	return nil
}

func (s *Service) split(st *statement, rows [][]*string) error {
	limit, size, offset := cmp.Or(s.quirks.InlineBytes, 25<<20), 0, 0
	for part := range slices.Chunk(rows, cmp.Or(s.quirks.ChunkRows, 20000)) {
		data, err := json.Marshal(part)
		if err != nil {
			return err
		}
		if size += len(data); size > limit {
			return fmt.Errorf("[RESULT_TOO_LARGE] Inline byte limit exceeded: disposition=INLINE allows at most %d bytes", limit)
		}
		n := len(st.chunks)
		chunk := fields{"chunk_index": n, "row_offset": offset, "row_count": len(part), "data_array": json.RawMessage(data)}
		if offset += len(part); offset < len(rows) {
			chunk["next_chunk_index"] = n + 1
			chunk["next_chunk_internal_link"] = fmt.Sprintf("%s/%s/result/chunks/%d", sqlPrefix, st.id, n+1)
		}
		st.chunks = append(st.chunks, chunk)
	}
	return nil
}

// follow serves the routes of a statement that was submitted earlier.
func (s *Service) follow(r *http.Request, who databricks.Identity) (fields, *databricks.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, action, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, sqlPrefix+"/"), "/")
	st := s.statements[id]
	if st == nil || st.authorID != who.ID {
		return nil, databricks.Errorf(http.StatusNotFound, "NOT_FOUND", "The statement %s was not found.", id)
	}
	chunk, isChunk := strings.CutPrefix(action, "result/chunks/")
	switch {
	case r.Method == http.MethodPost && action == "cancel":
		st.canceled = st.canceled || st.running()
		return fields{}, nil
	case r.Method == http.MethodGet && action == "":
		return st.report(), nil
	case r.Method == http.MethodGet && isChunk:
		n, err := strconv.Atoi(chunk)
		if err != nil || n < 0 || n >= len(st.chunks) || st.running() || st.canceled || st.failure != nil {
			return nil, databricks.Invalid("The statement has no chunk %s.", chunk)
		}
		return st.chunks[n], nil
	}
	return nil, databricks.NoEndpoint(r)
}

func (st *statement) report() fields {
	status := fields{"state": "SUCCEEDED"}
	reply := fields{"statement_id": st.id, "status": status}
	switch {
	case st.canceled:
		status["state"] = "CANCELED"
	case st.pending > 0:
		st.pending--
		status["state"] = "PENDING"
	case st.running():
		status["state"] = "RUNNING"
	case st.failure != nil:
		status["state"], status["error"] = "FAILED", fields{"error_code": "BAD_REQUEST", "message": st.failure.Error()}
	case len(st.chunks) == 0:
		reply["manifest"], reply["result"] = st.manifest, fields{}
	default:
		reply["manifest"], reply["result"] = st.manifest, st.chunks[0]
	}
	return reply
}

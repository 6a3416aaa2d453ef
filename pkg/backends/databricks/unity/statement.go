package unity

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"aclctl/pkg/backends/databricks/login"
	"aclctl/pkg/backends/wire"
)

const (
	statementsPath = "/api/2.0/sql/statements"
	// A warehouse that starts cold can take several minutes.
	statementTimeout = 15 * time.Minute
	longestPoll      = 5
)

var (
	errTooLarge = errors.New("the result is too large")
	// The service has no error code for an INLINE result above its limit.
	tooLargeText = regexp.MustCompile(`(?i)inline|too.(large|big)|(byte|size).limit|result.*(size|exceed)|25 ?Mi?B`)
)

type parameter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type submission struct {
	WarehouseID   string      `json:"warehouse_id"`
	Statement     string      `json:"statement"`
	Parameters    []parameter `json:"parameters,omitempty"`
	WaitTimeout   string      `json:"wait_timeout"`
	OnWaitTimeout string      `json:"on_wait_timeout"`
	Disposition   string      `json:"disposition"`
	Format        string      `json:"format"`
}

type chunk struct {
	// A null cell reads as an empty string.
	Rows [][]string `json:"data_array"`
	Next int        `json:"next_chunk_index"`
}

type statement struct {
	ID     string `json:"statement_id"`
	Status struct {
		State string
		Error struct {
			Code    string `json:"error_code"`
			Message string
		}
	}
	Manifest *struct {
		Rows      int `json:"total_row_count"`
		Truncated bool
	}
	Result chunk
}

func (s statement) sound() bool {
	return s.ID != "" && s.Status.State != "" && (s.Status.State != "SUCCEEDED" || s.Manifest != nil)
}

func (s statement) running() bool { return s.Status.State == "PENDING" || s.Status.State == "RUNNING" }

func (s statement) path() string { return statementsPath + "/" + url.PathEscape(s.ID) }

// query gives every row of a SELECT of width columns, or an error.
func (b *bulk) query(ctx context.Context, text string, parameters []parameter, width int) ([][]string, error) {
	st, err := login.Fetch(ctx, b.client, http.MethodPost, statementsPath, submission{
		WarehouseID: b.warehouse, Statement: text, Parameters: parameters,
		WaitTimeout: "5s", OnWaitTimeout: "CONTINUE", Disposition: "INLINE", Format: "JSON_ARRAY",
	}, statement.sound)
	if err == nil {
		st, err = b.await(ctx, st)
	}
	switch message := st.Status.Error.Message; {
	case st.Status.State == "FAILED" && tooLargeText.MatchString(st.Status.Error.Code+" "+message):
		return nil, errTooLarge
	case err != nil:
		return nil, err
	case st.Status.State != "SUCCEEDED":
		return nil, fmt.Errorf("a statement ended as %s", b.client.Scrub(st.Status.State+": "+message))
	case st.Manifest.Truncated:
		return nil, errTooLarge
	}
	rows, err := b.chunks(ctx, st)
	if err == nil && (len(rows) < st.Manifest.Rows || slices.ContainsFunc(rows, func(row []string) bool { return len(row) != width })) {
		return nil, login.ErrMalformed
	}
	return rows, err
}

// await polls. A statement that is merely abandoned runs on, and is billed.
func (b *bulk) await(ctx context.Context, st statement) (statement, error) {
	ctx, stop := context.WithTimeout(ctx, statementTimeout)
	defer stop()
	path := st.path()
	for try := 0; st.running(); try++ {
		err := wire.Sleep(ctx, wire.Backoff(min(try, longestPoll)))
		if err == nil {
			st, err = login.Get(ctx, b.client, path, statement.sound)
		}
		if err != nil {
			_ = b.client.Send(context.WithoutCancel(ctx), http.MethodPost, path+"/cancel", nil)
			return st, err
		}
	}
	return st, nil
}

func (b *bulk) chunks(ctx context.Context, st statement) ([][]string, error) {
	rows := st.Result.Rows
	for next := st.Result.Next; next != 0; {
		path := fmt.Sprintf("%s/result/chunks/%d", st.path(), next)
		c, err := login.Get(ctx, b.client, path, func(c chunk) bool { return c.Next == 0 || c.Next > next })
		if err != nil {
			return nil, err
		}
		rows, next = append(rows, c.Rows...), c.Next
	}
	return rows, nil
}

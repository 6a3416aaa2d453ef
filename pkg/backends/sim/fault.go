package sim

import (
	"cmp"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
)

// A Fault is what goes wrong with one request.
type Fault int

// The faults. Only the two Lost ones let the service act.
const (
	None Fault = iota
	Throttle
	InternalError
	BadGateway
	Unavailable
	GatewayTimeout
	Reset       // the connection drops
	HTMLPage    // a proxy answers 502 with a page
	HTMLSuccess // a proxy answers 200 with a page
	LostReply   // the service acts, then the connection drops
	LostTimeout // the service acts, then a 504 comes back
	Stale       // a read repeats the last reply that it got while hooks were set
	// Flaky gives only the faults above, which pass.
	passingFaults

	Rejected // a gateway answers 400, which no client tries again
	Lagging  // a read repeats the first reply that it got while hooks were set
)

var faultStatus = map[Fault]int{
	Throttle:       http.StatusTooManyRequests,
	InternalError:  http.StatusInternalServerError,
	BadGateway:     http.StatusBadGateway,
	Unavailable:    http.StatusServiceUnavailable,
	GatewayTimeout: http.StatusGatewayTimeout,
}

// Flaky returns a Before hook that gives a share of all requests a random fault.
func Flaky(seed uint64, share float64) func(Call) Fault {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	return func(Call) Fault {
		mu.Lock()
		defer mu.Unlock()
		if random.Float64() >= share {
			return None
		}
		return Fault(1 + random.IntN(int(passingFaults)-1))
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, call Call, hooks Hooks) {
	fault := None
	if hooks.Before != nil {
		fault = hooks.Before(call)
	}
	if status, ok := faultStatus[fault]; ok {
		s.service.Refuse(w, r, status)
		return
	}
	switch fault {
	case Reset:
		panic(http.ErrAbortHandler)
	case HTMLPage:
		page(w, http.StatusBadGateway)
		return
	case Rejected:
		page(w, http.StatusBadRequest)
		return
	case HTMLSuccess:
		page(w, http.StatusOK)
		return
	case Stale, Lagging:
		if old := s.oldReply(call, fault); old != nil {
			replay(w, old)
			return
		}
	}

	reply := httptest.NewRecorder()
	s.service.ServeHTTP(reply, r)
	if hooks.Before != nil && !call.Write && reply.Code == http.StatusOK {
		s.keepReply(call, reply)
	}
	if hooks.After != nil {
		hooks.After(call)
	}
	switch fault {
	case LostReply:
		panic(http.ErrAbortHandler)
	case LostTimeout:
		s.service.Refuse(w, r, http.StatusGatewayTimeout)
	default:
		replay(w, reply)
	}
}

// firstReply marks the key under which a call's first reply is kept.
const firstReply = "first "

func (s *Server) oldReply(call Call, fault Fault) *httptest.ResponseRecorder {
	s.mu.Lock()
	defer s.mu.Unlock()
	if fault == Lagging {
		return s.replies[firstReply+call.Key]
	}
	return s.replies[call.Key]
}

func (s *Server) keepReply(call Call, reply *httptest.ResponseRecorder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies[call.Key] = reply
	s.replies[firstReply+call.Key] = cmp.Or(s.replies[firstReply+call.Key], reply)
}

func replay(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

func page(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, "<html><head><title>Please wait</title></head><body><h1>The gateway is busy</h1></body></html>")
}

package main

import (
	_ "embed"
	"errors"
	"html/template"
	"log"
	"net/http"
	"strings"
)

//go:embed page.html
var pageHTML string

type handler struct {
	store *store
	page  *template.Template
}

func newHandler(s *store) http.Handler {
	h := handler{s, template.Must(template.New("page").Parse(pageHTML))}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", h.show)
	mux.HandleFunc("POST /{$}", h.sign)
	return http.MaxBytesHandler(mux, 16<<10)
}

func (h handler) show(w http.ResponseWriter, r *http.Request) {
	visits, visitErr := h.store.visit(r.Context())
	entries, entriesErr := h.store.latest(r.Context())
	if err := errors.Join(visitErr, entriesErr); err != nil {
		unavailable(w, err)
		return
	}
	if err := h.page.Execute(w, map[string]any{"Visits": visits, "Entries": entries}); err != nil {
		log.Print(err)
	}
}

func (h handler) sign(w http.ResponseWriter, r *http.Request) {
	e := entry{Name: strings.TrimSpace(r.FormValue("name")), Message: strings.TrimSpace(r.FormValue("message"))}
	if e.Name == "" || e.Message == "" {
		http.Error(w, "An entry needs a name and a message.", http.StatusBadRequest)
		return
	}
	if err := h.store.sign(r.Context(), e); err != nil {
		unavailable(w, err)
		return
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func unavailable(w http.ResponseWriter, err error) {
	log.Print(err)
	http.Error(w, "The guestbook is not available.", http.StatusServiceUnavailable)
}

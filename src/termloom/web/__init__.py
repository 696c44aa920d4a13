"""The web app: HTML pages, a JSON API and a SPARQL endpoint, built on `termloom.api` and `backend`."""

// Package openapi holds the generated OpenAPI definitions of the catalog's kinds.
package openapi

package manifest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/manifest/decode"
)

const downloadTimeout = time.Minute

func isURL(argument string) bool {
	return strings.HasPrefix(argument, "http://") || strings.HasPrefix(argument, "https://")
}

// displayName leaves out the parts of a URL that may hold a credential.
func displayName(argument string) string {
	if !strings.Contains(argument, "://") {
		return argument
	}
	address, err := url.Parse(strings.TrimPrefix(argument, "git::"))
	if err != nil {
		return "the URL"
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

func urlStream(address string) decode.Stream {
	open := func(ctx context.Context) (io.ReadCloser, error) {
		return download(ctx, &http.Client{Timeout: downloadTimeout}, address)
	}
	return decode.Stream{Name: displayName(address), Open: open, Required: true}
}

func download(ctx context.Context, client *http.Client, address string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Close = true
	response, err := client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	switch {
	case response.StatusCode != http.StatusOK:
		err = fmt.Errorf("the server answered %s; check the address", response.Status)
	case response.ContentLength > decode.MaxInputBytes:
		err = decode.ErrInputTooLarge
	default:
		return response.Body, nil
	}
	_ = response.Body.Close()
	return nil, err
}

func withoutURL(err error) error {
	if urlError, ok := errors.AsType[*url.Error](err); ok {
		return urlError.Err
	}
	return err
}

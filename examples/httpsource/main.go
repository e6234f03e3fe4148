// Httpsource is a Penstock server with one more table, orders, whose rows come from an HTTP API. It asks the
// API for as few rows as the query allows.
//
//	ORDERS_URL=http://127.0.0.1:8080/orders go run ./examples/httpsource serve
//
// The API takes customer (an exact match), since (a day), after (an id) and limit, and answers with a JSON
// array of orders by ascending id.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/penstockdb/penstock"
	"github.com/penstockdb/penstock/udf"
)

func main() { penstock.Main(orders(os.Getenv("ORDERS_URL"))) }

func orders(endpoint string) udf.Extension {
	return udf.Source("orders", (*orderAPI).read, udf.Initial(orderAPI{endpoint: endpoint}), udf.Help("The orders of the shop."))
}

type order struct {
	ID       int64     `json:"id"`
	Customer string    `json:"customer"`
	Placed   time.Time `json:"placed"`
	Cents    int64     `json:"cents"`
}

type orderAPI struct {
	PageSize int64 `default:"100" help:"how many orders to ask for at once"`

	// endpoint is not exported, so SQL cannot point the server at another address.
	endpoint string
}

func (a *orderAPI) Validate() error {
	switch {
	case a.endpoint == "":
		return errors.New("the server was started without ORDERS_URL")
	case a.PageSize < 1:
		return errors.New("page_size must be at least 1")
	}
	return nil
}

// Optimize takes the filters that the API has. since is a whole day, so it may let in earlier orders.
func (a *orderAPI) Optimize(step udf.Step) udf.Decision {
	switch f := step.Filter; {
	case f == nil:
	case f.Column == "customer" && f.Op == "=":
		return udf.Absorb
	case f.Column == "placed" && (f.Op == ">=" || f.Op == ">") && !udf.IsInfinite(f.Values[0].(time.Time)):
		return udf.Hint
	}
	return udf.Append
}

func (a *orderAPI) read(ctx context.Context, emit func(order) bool) error {
	request, query := udf.RequestFrom(ctx), url.Values{}
	for _, f := range request.Filters {
		switch value := f.Values[0].(type) {
		case string:
			if query.Has("customer") && query.Get("customer") != value {
				return nil // No order has two customers.
			}
			query.Set("customer", value)
		case time.Time:
			query.Set("since", value.Format(time.DateOnly))
		}
	}
	size := a.PageSize
	if request.Limit != nil {
		size = max(min(size, *request.Limit), 1)
	}
	query.Set("limit", strconv.FormatInt(size, 10))
	for {
		page, err := a.fetch(ctx, query)
		if err != nil {
			return err
		}
		for _, o := range page {
			if !emit(o) {
				return nil
			}
		}
		if int64(len(page)) < size {
			return nil
		}
		query.Set("after", strconv.FormatInt(page[len(page)-1].ID, 10))
	}
}

func (a *orderAPI) fetch(ctx context.Context, query url.Values) (page []order, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.endpoint+"?"+query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the API answered %s", response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&page)
	return page, err
}

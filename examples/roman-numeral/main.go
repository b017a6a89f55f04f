// roman-numeral as a command that speaks JSON Lines.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"strings"
)

var places = [][]string{
	{"", "M", "MM", "MMM"},
	{"", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"},
	{"", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"},
	{"", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"},
}

func solve(numeral string) (int, error) {
	if strings.Trim(numeral, "IVXLCDM") != "" {
		return 0, errors.New("unknown symbol")
	}
	value := 0
	for _, spellings := range places {
		digit := len(spellings) - 1
		for !strings.HasPrefix(numeral, spellings[digit]) {
			digit--
		}
		value, numeral = 10*value+digit, numeral[len(spellings[digit]):]
	}
	if value == 0 || numeral != "" {
		return 0, errors.New("malformed numeral")
	}
	return value, nil
}

type answer struct {
	ID      int    `json:"id"`
	Value   *int   `json:"value,omitempty"`
	Error   string `json:"error,omitempty"`
	Message string `json:"message,omitempty"`
}

func main() {
	requests, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	send := func(line any) {
		if err := answers.Encode(line); err != nil {
			log.Fatal(err)
		}
	}
	send(map[string]int{"protocol": 1})
	for {
		var request struct {
			ID   int
			Args [1]string
		}
		if err := requests.Decode(&request); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		if value, err := solve(request.Args[0]); err != nil {
			send(answer{ID: request.ID, Error: "ValueError", Message: err.Error()})
		} else {
			send(answer{ID: request.ID, Value: &value})
		}
	}
}

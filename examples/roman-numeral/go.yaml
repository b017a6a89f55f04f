command: [go, run, main.go]

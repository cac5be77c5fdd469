package table

import (
	"bytes"
	"io"
	"runtime"
	"strconv"
	"sync"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// WriteMatrixCSV writes a square matrix with every digit. With names it has a header, and each row starts with its own.
func WriteMatrixCSV(w io.Writer, rows [][]float64, names []string) error {
	if names != nil {
		if err := WriteCSV(w, New("", append([]string{""}, names...)...)); err != nil {
			return err
		}
	}
	const cellsInBand = 1 << 16
	band := 1 + cellsInBand/max(1, len(rows))
	texts := make([]bytes.Buffer, runtime.GOMAXPROCS(0))
	for top := 0; top < len(rows); top += band * len(texts) {
		var formatting sync.WaitGroup
		for core := range texts {
			formatting.Go(func() {
				for i := top + core*band; i < min(top+(core+1)*band, len(rows)); i++ {
					if names != nil {
						writeName(&texts[core], names[i])
					}
					writeNumbers(&texts[core], rows[i])
				}
			})
		}
		formatting.Wait()
		for core := range texts {
			if _, err := texts[core].WriteTo(w); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeName starts a row with an escaped cell and its comma.
func writeName(text *bytes.Buffer, name string) {
	_ = WriteCSV(text, &pb.Table{Columns: []string{name, ""}}) // a buffer takes everything
	text.Truncate(text.Len() - len("\n"))
}

func writeNumbers(text *bytes.Buffer, values []float64) {
	line := text.AvailableBuffer()
	for _, v := range values {
		line = append(strconv.AppendFloat(line, v, 'g', -1, 64), ',')
	}
	line[len(line)-1] = '\n'
	text.Write(line)
}

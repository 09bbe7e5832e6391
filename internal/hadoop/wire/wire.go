// Package wire builds and reads protobuf messages by field number. Hadoop's messages are proto2 and
// presence matters, so a field is written exactly when it is added, zero or not.
package wire

import (
	"fmt"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field is a field number.
type Field = protowire.Number

// Message is an encoded message. Like append, its methods may reuse the receiver's memory.
type Message []byte

// Int adds an int32, int64, uint32 or enum field.
func (m Message) Int(field Field, value int64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

// Sint adds a zigzag-encoded field.
func (m Message) Sint(field Field, value int64) Message {
	return m.Int(field, int64(protowire.EncodeZigZag(value)))
}

// Bool adds a bool field.
func (m Message) Bool(field Field, value bool) Message {
	return m.Int(field, int64(protowire.EncodeBool(value)))
}

// Bytes adds a bytes field or a nested message.
func (m Message) Bytes(field Field, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// Text adds a string field.
func (m Message) Text(field Field, value string) Message {
	return protowire.AppendString(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// Reader reads the fields of a message. An absent field reads as zero. A malformed one does too, and
// sets the error that a Reader shares with those nested in it, so callers check Err once, at the end.
type Reader struct {
	data []byte
	err  *error
}

// Read returns a Reader of data. What it returns aliases data.
func Read(data []byte) Reader { return Reader{data, new(error)} }

// Err returns the first fault met so far.
func (r Reader) Err() error { return *r.err }

// Fail records that the message makes no sense.
func (r Reader) Fail(format string, args ...any) {
	if *r.err == nil {
		*r.err = fmt.Errorf("malformed message: "+format, args...)
	}
}

// values yields the encoded value of each occurrence of field.
func (r Reader) values(field Field, want protowire.Type) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := r.data; len(rest) > 0; {
			number, kind, tag := protowire.ConsumeTag(rest)
			if tag < 0 || kind == protowire.StartGroupType {
				r.Fail("bad tag")
				return
			}
			size := protowire.ConsumeFieldValue(number, kind, rest[tag:])
			if size < 0 || number == field && kind != want {
				r.Fail("field %d is cut short or has the wrong type", number)
				return
			}
			if number == field && !yield(rest[tag:tag+size]) {
				return
			}
			rest = rest[tag+size:]
		}
	}
}

// Int reads an int32, int64, uint32, bool or enum field.
func (r Reader) Int(field Field) int64 {
	for encoded := range r.values(field, protowire.VarintType) {
		value, _ := protowire.ConsumeVarint(encoded)
		return int64(value)
	}
	return 0
}

// Has reports whether a field that Int reads is present.
func (r Reader) Has(field Field) bool {
	for range r.values(field, protowire.VarintType) {
		return true
	}
	return false
}

// Sint reads a zigzag-encoded field.
func (r Reader) Sint(field Field) int64 { return protowire.DecodeZigZag(uint64(r.Int(field))) }

// Bytes reads a bytes field. It is nil only if the field is absent.
func (r Reader) Bytes(field Field) []byte {
	for nested := range r.Messages(field) {
		return nested.data
	}
	return nil
}

// Text reads a string field.
func (r Reader) Text(field Field) string { return string(r.Bytes(field)) }

// Message reads a nested message.
func (r Reader) Message(field Field) Reader { return Reader{r.Bytes(field), r.err} }

// Messages reads a repeated message field.
func (r Reader) Messages(field Field) iter.Seq[Reader] {
	return func(yield func(Reader) bool) {
		for encoded := range r.values(field, protowire.BytesType) {
			data, _ := protowire.ConsumeBytes(encoded)
			if !yield(Reader{data, r.err}) {
				return
			}
		}
	}
}

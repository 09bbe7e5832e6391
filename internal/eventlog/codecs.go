package eventlog

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/OneOfOne/xxhash"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// maxBlock limits a compressed block or a zstd window. Spark writes 32 KB blocks by default.
const maxBlock = 16 << 20

const (
	lz4Magic    = "LZ4Block"
	snappyMagic = "\x82SNAPPY\x00"
)

var errBlockSize = fmt.Errorf("a compressed block is larger than the limit of %d MB", maxBlock>>20)

// Decompress goes by a file's first bytes, since logs are often renamed when they are copied.
func Decompress(file io.Reader) (io.ReadCloser, error) {
	r := bufio.NewReaderSize(file, 64<<10)
	head, _ := r.Peek(len(lz4Magic)) // a failure shows again on the first read
	has := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case has("\x28\xb5\x2f\xfd"):
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxBlock))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	case has("\x1f\x8b"):
		return gzip.NewReader(r)
	case has(lz4Magic):
		return io.NopCloser(&blockStream{source: r, next: (*blockStream).lz4Block}), nil
	case has(snappyMagic):
		return io.NopCloser(&blockStream{source: r, next: (*blockStream).snappyBlock}), nil
	case has("ZV"):
		return nil, errors.New("the lzf codec is not supported; set spark.eventLog.compression.codec to zstd, lz4 or snappy")
	case has("PK\x03\x04"):
		return nil, errors.New("a zip archive, as the History Server serves; unzip it first")
	default:
		return io.NopCloser(r), nil
	}
}

// blockStream reads the block streams of lz4-java and snappy-java, which are not those codecs'
// standard frame formats. A stream that stops inside a block gives io.ErrUnexpectedEOF.
type blockStream struct {
	source        *bufio.Reader
	next          func(*blockStream) error // fills plain
	packed, plain []byte
	offset        int
}

func (s *blockStream) Read(p []byte) (int, error) {
	for s.offset == len(s.plain) {
		if _, err := s.source.Peek(1); err != nil {
			return 0, err
		}
		s.plain, s.offset = s.plain[:0], 0
		if err := s.next(s); err != nil {
			s.plain = s.plain[:0]
			return 0, err
		}
	}
	n := copy(p, s.plain[s.offset:])
	s.offset += n
	return n, nil
}

// take returns the next n bytes, valid until the next call.
func (s *blockStream) take(n uint32) ([]byte, error) {
	if n > maxBlock {
		return nil, errBlockSize
	}
	s.packed = slices.Grow(s.packed[:0], int(n))[:n]
	_, err := io.ReadFull(s.source, s.packed)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return s.packed, err
}

// lz4Block reads the magic, a method, the packed and plain lengths, a checksum and the data.
func (s *blockStream) lz4Block() error {
	const stored, compressed = 0x10, 0x20
	header, err := s.take(uint32(len(lz4Magic)) + 1 + 3*4)
	if err != nil {
		return err
	}
	header, framed := bytes.CutPrefix(header, []byte(lz4Magic))
	method := header[0] & 0xf0
	if !framed || method != stored && method != compressed {
		return errors.New("damaged lz4 data")
	}
	plainSize, checksum := binary.LittleEndian.Uint32(header[5:]), binary.LittleEndian.Uint32(header[9:])
	packed, err := s.take(binary.LittleEndian.Uint32(header[1:]))
	switch {
	case err != nil:
		return err
	case plainSize > maxBlock:
		return errBlockSize
	case method == stored:
		s.plain = append(s.plain, packed...)
	default:
		s.plain = slices.Grow(s.plain, int(plainSize))[:plainSize]
		if n, err := lz4.UncompressBlock(packed, s.plain); err != nil || n != len(s.plain) {
			return errors.New("damaged lz4 data")
		}
	}
	if len(s.plain) != int(plainSize) || plainSize > 0 && checksum != lz4Checksum(s.plain) {
		return errors.New("damaged lz4 data: a block does not match its checksum")
	}
	return nil
}

// lz4Checksum is lz4-java's: 28 bits of a seeded hash.
func lz4Checksum(block []byte) uint32 { return xxhash.Checksum32S(block, 0x9747b28c) & 0x0fffffff }

// snappyBlock reads a length and a block, or the header with which each joined stream starts.
func (s *blockStream) snappyBlock() error {
	const restOfHeader = 12
	length, err := s.take(4)
	if err != nil {
		return err
	}
	if string(length) == snappyMagic[:4] {
		_, err := s.take(restOfHeader)
		return err
	}
	packed, err := s.take(binary.BigEndian.Uint32(length))
	if err != nil {
		return err
	}
	if size, err := snappy.DecodedLen(packed); err == nil && size > maxBlock {
		return errBlockSize
	}
	if s.plain, err = snappy.Decode(s.plain[:cap(s.plain)], packed); err != nil {
		return errors.New("damaged snappy data")
	}
	return nil
}

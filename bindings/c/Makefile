PREFIX ?= /usr/local
PROFILE ?= release
CARGO_TARGET_DIR ?= ../target

built := $(CARGO_TARGET_DIR)/$(PROFILE:dev=debug)
root := $(DESTDIR)$(PREFIX)
version := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)
ifeq ($(shell uname),Darwin)
extension := dylib
shared := libmhtml.0.dylib
else
extension := so
shared := libmhtml.so.0
endif

.PHONY: build install

build:
	cargo build --locked --profile $(PROFILE) --target-dir $(CARGO_TARGET_DIR)

# It does not build, since root may have no Rust.
install:
	mkdir -p "$(root)/include" "$(root)/lib/pkgconfig"
	install -m 644 include/mhtml.h "$(root)/include"
	install -m 644 $(built)/libmhtml_c.a "$(root)/lib/libmhtml.a"
	install $(built)/libmhtml_c.$(extension) "$(root)/lib/$(shared)"
	ln -sf $(shared) "$(root)/lib/libmhtml.$(extension)"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(version)|' mhtml.pc.in > "$(root)/lib/pkgconfig/mhtml.pc"

# Every target but wheel sets up libtorch first. scripts/libtorch.sh lists the variables that steer that.
RECIPE ?= lightup

.PHONY: build run test bench dist wheel libtorch

build: libtorch
	cargo build --release --locked

run: build
	target/release/gridsmith run $(RECIPE)

test: libtorch
	cargo test --release --locked --workspace --exclude gridsmith-python

bench: build
	benches/run.sh $(ONLY)

dist: build
	scripts/dist.sh

wheel:
	scripts/wheel.sh

# Cargo cannot see that the link has moved, so what was built against the old libtorch is cleaned away.
libtorch:
	@folder=$$(scripts/libtorch.sh) || exit 2; \
	if [ "$$(readlink .libtorch)" != "$$folder" ]; then \
		if [ -L .libtorch ]; then cargo clean --release --quiet -p torch-sys; fi; \
		ln -sfn "$$folder" .libtorch; \
	fi

use std::process::ExitCode;

// Batches allocate and free megabytes at a time, which the system allocator hands back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    t2t::io::serve_reader_child();
    t2t::cli::main(std::env::args_os())
}

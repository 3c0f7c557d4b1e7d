// Each step sleeps before it looks for work. The fix does not.
// cause: sleep
// where: next_job
// build: rustc -g -O $INPUT -o prog
// fixed: rustc -g -O --cfg fixed $INPUT -o prog
// run: ./prog
#[inline(never)]
fn next_job(step: u64) -> u64 {
    if !cfg!(fixed) {
        std::thread::sleep(std::time::Duration::from_millis(5)); /* here */
    }
    std::hint::black_box(step)
}

fn main() {
    let mut x = 0.3f64;
    for step in 0..200 {
        for _ in 0..300000 + next_job(step) {
            x = 3.9 * x * (1.0 - x);
        }
    }
    println!("{}", x);
}

use std::env;

fn main() -> std::process::ExitCode {
    quieten_mesa();
    weft_app::cli::main()
}

/// On a server, Mesa's layer that sorts devices by their screens prints an error about the missing desktop.
#[allow(unsafe_code)]
fn quieten_mesa() {
    let is_unset = |name| env::var_os(name).is_none();
    if cfg!(target_os = "linux") && ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].into_iter().all(is_unset)
    {
        // SAFETY: there is no other thread yet.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
}

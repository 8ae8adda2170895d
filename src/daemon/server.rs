//! The daemon's process: its signals, its listener and its background loop.

use std::os::unix::net::UnixListener as StdListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use parking_lot::Mutex;
use rustix::process::Signal;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

use super::connection_limiter::ConnectionLimiter;
use super::instance_lock::InstanceLock;
use super::{connection, systemd};
use crate::engine::{EngineHandle, Fatal, Options};
use crate::extract::STACK_BYTES;
use crate::project::Layout;
use crate::query::{DaemonInfo, Service};
use crate::system::memory;

/// How long a signal waits for the last publication. The store is safe to leave at any moment.
const SIGNAL_GRACE: Duration = Duration::from_millis(850);
/// Only the thread that made a syntax tree can return its pages, which it does as it ends.
const REQUEST_THREAD_LIFE: Duration = Duration::from_secs(2);

/// Runs until it is told to stop, its project is gone, or nobody has needed it for `idle_limit`.
pub fn run(layout: Layout, keeps_intermediate: bool, idle_limit: Option<Duration>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .thread_keep_alive(REQUEST_THREAD_LIFE)
        .on_thread_stop(memory::release_freed)
        .build()?;
    let outcome = runtime.block_on(async {
        let signalled = stop_signal()?;
        let (instance_lock, listener) =
            InstanceLock::claim(&layout, systemd::passed_listener()?, idle_limit.is_some())?;
        let layout = instance_lock.layout().clone();
        let info = DaemonInfo { socket: instance_lock.socket().to_owned(), pid: std::process::id() };
        tracing::info!(root = ?layout.root, socket = ?info.socket, build = crate::BUILD, "watching {:?}", layout.root);
        let live =
            Arc::new(EngineHandle::new(layout, None, Options { is_daemon: true, keeps_intermediate })?);
        let limiter = Arc::new(ConnectionLimiter::default());
        let out_of_time = async {
            signalled.await;
            limiter.shutdown.notify_one();
            tokio::time::sleep(SIGNAL_GRACE).await;
        };
        let instance_lock = Arc::new(Mutex::new(instance_lock));
        let service = Service { live, daemon: Some(info), search: Default::default() };
        let outcome = tokio::select! {
            outcome = serve(service, instance_lock.clone(), listener, &limiter, idle_limit) => outcome,
            () = out_of_time => Ok(()),
        };
        instance_lock.lock().withdraw();
        tracing::info!("stopped");
        outcome
    });
    // A client that waits for our exit sees its connection end only when the process does.
    std::mem::forget(runtime);
    outcome
}

/// Takes the signals over at once, and ends when one asks us to stop.
fn stop_signal() -> Result<impl Future<Output = ()>> {
    // With a handler, a write past the file size limit fails like one to a full disk.
    drop(signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?);
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Accepts clients until the background loop has ended.
async fn serve(
    mut service: Service,
    instance_lock: Arc<Mutex<InstanceLock>>,
    listener: StdListener,
    limiter: &Arc<ConnectionLimiter>,
    idle_limit: Option<Duration>,
) -> Result<()> {
    let live = service.live.clone();
    // The loop sends each listener that it had to bind anew, and drops this when it ends.
    let (rebound, mut from_loop) = mpsc::unbounded_channel();
    let handle = live.clone();
    let background = move || match keep_fresh(&handle, &instance_lock, &rebound) {
        Ok(()) => {
            wind_down(&handle);
            Ok(())
        }
        // A supervisor starts a failed daemon again, which mends this.
        Err(reason) if matches!(reason.downcast_ref(), Some(Fatal::PackOverwritten)) => Err(reason),
        Err(reason) => {
            tracing::warn!("stopping: {reason:#}");
            Ok(())
        }
    };
    let background =
        std::thread::Builder::new().name("engine".into()).stack_size(STACK_BYTES).spawn(background)?;
    tokio::spawn(systemd::report(live.clone()));

    let mut idle = std::pin::pin!(limiter.idle_for(idle_limit.unwrap_or_default()));
    let mut listener = to_async(listener)?;
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(tokio::spawn(connection::serve(stream, service.clone(), limiter.clone()))),
                // We are most likely out of descriptors, which passes as connections end.
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            },
            message = from_loop.recv() => match message {
                Some(new) => {
                    if let (Some(daemon), Some(path)) = (&mut service.daemon, new.local_addr()?.as_pathname()) {
                        daemon.socket = path.to_owned();
                    }
                    listener = to_async(new)?;
                }
                None => break,
            },
            () = limiter.shutdown.notified() => break,
            () = &mut idle, if idle_limit.is_some() => break,
        }
    }
    systemd::report_stopping();
    live.stop();
    drop(listener);
    while from_loop.recv().await.is_some() {}
    background.join().map_err(|_| anyhow!("an internal fault ended the daemon; please report it"))?
}

fn to_async(listener: StdListener) -> Result<UnixListener> {
    listener.set_nonblocking(true)?;
    UnixListener::from_std(listener).context("cannot listen on the socket")
}

/// An error means that the project is no longer ours to write to.
fn keep_fresh(
    live: &EngineHandle,
    instance_lock: &Mutex<InstanceLock>,
    rebound: &mpsc::UnboundedSender<StdListener>,
) -> Result<()> {
    let heartbeat = systemd::heartbeat();
    while !live.is_stopping() {
        let mut engine = live.engine();
        let next = engine.maintain()?;
        let layout = engine.layout().clone();
        drop(engine);
        if let Some(listener) = instance_lock.lock().restore(&layout)? {
            let _ = rebound.send(listener);
        }
        live.inbox().wait(heartbeat.map_or(next, |interval| next.min(Instant::now() + interval)));
    }
    Ok(())
}

/// Writes the store first: if time runs out, the graph file is the cheaper one to miss.
fn wind_down(live: &EngineHandle) {
    let writes_graph = live.engine().settings().write_graph && live.status().last_update.is_some();
    let written =
        live.flush_store().and_then(|()| if writes_graph { live.write_graph_file() } else { Ok(()) });
    if let Err(error) = written.and(live.engine().close()) {
        tracing::warn!("{error:#}");
    }
}

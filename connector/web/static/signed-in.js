// A page that comes back into view may belong to a sign-in that has ended meanwhile. It then gives way to
// whatever the server now shows at its address.

const formToken = document.querySelector("[name=form_token]").value;
const reload = () => location.replace(location.pathname + location.search);

async function check() {
  if (document.visibilityState !== "visible") return;
  const body = new URLSearchParams({ form_token: formToken });
  // Without a network the page stays, so that a student can read on.
  const reply = await fetch(`${document.body.dataset.home}signed-in`, { method: "POST", body }).catch(() => null);
  if (reply?.status === 401 || reply?.status === 403) reload();
}

document.addEventListener("visibilitychange", check);
addEventListener("focus", check);
// Some browsers keep a page for Back although it says no-store. It goes in blank, and is fetched again.
addEventListener("pagehide", ({ persisted }) => persisted && (document.documentElement.hidden = true));
addEventListener("pageshow", ({ persisted }) => persisted && reload());

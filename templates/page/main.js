const data = JSON.parse(document.getElementById("data").textContent);
document.title = `${data.title} · t2t`;
render(document.getElementById("app"), data);

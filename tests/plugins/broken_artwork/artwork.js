throw new Error("this artwork is broken");

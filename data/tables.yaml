# The built-in tables. Each entry describes NAME.csv and declares the roles of its columns.
mtcars:
  description: Fuel economy, design and performance of 32 cars of model years 1973 and 1974.
  credit: "From Motor Trend magazine (1974) by way of Henderson and Velleman (1981), as shipped in R's datasets package (GPL-2 or GPL-3)."
  noun: car
  nouns: cars
  label: model
  response: mpg
  columns: [mpg, cyl, disp, hp, drat, wt, qsec, gear, carb]
  units: {mpg: miles per US gallon, disp: cubic inches, hp: horsepower, wt: "1,000 lb", qsec: seconds}
  meanings:
    mpg: fuel economy
    cyl: cylinders
    disp: engine displacement
    hp: gross power
    drat: rear axle ratio
    wt: weight
    qsec: time for a quarter mile
    gear: forward gears
    carb: carburettors

countries:
  description: >-
    A rebuilt table, standing in for the textbook's country.data137, which cannot be had. It has the same
    columns, for the 137 complete countries that spend most on their armed forces. Most figures are for
    2023 to 2025; the debt ratios go back to 2014.
  credit: From the CIA World Factbook (public domain).
  caveat: Rebuilt table, not the textbook's own.
  noun: country
  nouns: countries
  label: country
  response: mil.spending
  columns: [mil.spending, pop2025, gdp.millions, density.pop, land.area, fertility.rate, age.median,
            urban.pop, debt.millions, debt.gdp, debt.capita, imports, xports]
  # On a log scale these follow exactly from other columns, so a regression leaves them out.
  derived: [density.pop, debt.millions, debt.capita]
  # The columns with a skewness above 1, which is the rule for any other table.
  log: [mil.spending, pop2025, gdp.millions, density.pop, land.area, fertility.rate, debt.millions,
        debt.gdp, debt.capita, imports, xports]
  units:
    mil.spending: million USD
    pop2025: millions
    gdp.millions: million USD
    density.pop: people per km²
    land.area: km²
    fertility.rate: births per woman
    age.median: years
    urban.pop: "%"
    debt.millions: million USD
    debt.gdp: "% of GDP"
    debt.capita: USD
    imports: million USD
    xports: million USD
  meanings:
    mil.spending: military spending, derived as its share of GDP times GDP
    pop2025: population
    gdp.millions: gross domestic product
    density.pop: population density, derived
    land.area: land area
    fertility.rate: total fertility
    age.median: median age
    urban.pop: urban share of the population
    debt.millions: public debt, derived
    debt.gdp: public debt against GDP
    debt.capita: public debt per person, derived
    imports: imports
    xports: exports

breast_cancer:
  description: >-
    Shape and texture of cell nuclei in 569 needle samples of breast tumours, each diagnosed as benign or
    malignant.
  credit: >-
    Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street and Mangasarian, from the UCI Machine Learning
    Repository (CC BY 4.0), as shipped in scikit-learn.
  noun: tumour
  nouns: tumours
  response: diagnosis
  columns: [mean radius, mean texture, mean perimeter, mean area, mean smoothness, mean compactness, mean
            concavity, mean concave points, mean symmetry, mean fractal dimension, radius error, texture
            error, perimeter error, area error, smoothness error, compactness error, concavity error,
            concave points error, symmetry error, fractal dimension error, worst radius, worst texture,
            worst perimeter, worst area, worst smoothness, worst compactness, worst concavity, worst
            concave points, worst symmetry, worst fractal dimension]

fmc:
  description: >-
    A synthetic table standing in for the paper's 60 nursing students, whose measurements cannot be had.
    Samples 17, 30 and 51 are the three rows that the paper prints. The other 57 are random numbers, bent to
    give the paper's summary figures, and describe no real person.
  credit: Made by this project's seeded script (MIT).
  caveat: Synthetic data.
  noun: sample
  nouns: samples
  label: sample
  response: weight
  columns: [height, skin, amc, muac, weight]
  units: {height: ft, skin: mm, amc: cm, muac: cm, weight: kg}
  meanings:
    height: standing height
    skin: skinfold thickness; the paper says cm, but its values can only be mm
    amc: arm muscle circumference
    muac: mid-upper-arm circumference
    weight: body weight

bdims:
  description: Body measurements of 260 physically active women.
  credit: From Heinz, Peterson, Johnson and Kerk (2003), as shipped in the R package openintro (GPL-3).
  noun: woman
  nouns: women
  response: weight
  columns: [height, biceps, forearm, waist, weight]
  units: {height: cm, biceps: cm, forearm: cm, waist: cm, weight: kg}
  meanings:
    height: standing height
    biceps: girth of the flexed biceps
    forearm: girth of the forearm
    waist: girth of the waist
    weight: body weight

meats:
  description: >-
    Near-infrared spectra of 215 samples of finely chopped meat, each with its fat content by chemical analysis.
    A variable is the absorbance in one of 100 channels from 850 to 1050 nm, named by its nominal wavelength.
  credit: >-
    Recorded on a Tecator Infratec Food and Feed Analyzer, and placed in the public domain by Tecator, who take no
    responsibility for them; as shipped in the R package modeldata (MIT).
  noun: sample
  nouns: samples
  response: fat
  columns: ["850 nm:1048 nm"]
  units: {fat: "%"}

penguins:
  description: Four measurements of adult penguins of three species, on islands near Palmer Station in Antarctica.
  credit: >-
    Collected by Kristen Gorman and the Palmer Station Long Term Ecological Research programme, as shipped in the R
    package palmerpenguins by Horst, Hill and Gorman (CC0).
  noun: penguin
  nouns: penguins
  classes: species
  columns: [flipper length, body mass, bill length, bill depth]
  units: {flipper length: mm, body mass: g, bill length: mm, bill depth: mm}

bfi:
  description: >-
    Answers of 2,800 people to 25 personality items, each from 1 (very inaccurate) to 6 (very accurate). Five items
    were written for each of five traits, which their first letters name: agreeableness, conscientiousness,
    extraversion, neuroticism and openness. Some are worded in reverse. The PCA is not told any of this.
  credit: >-
    Items from the International Personality Item Pool, collected by the SAPA project, as shipped in William
    Revelle's R package psych (GPL-2 or later).
  noun: person
  nouns: people
  columns: ["A1:O5"]
